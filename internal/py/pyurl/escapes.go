package pyurl

import (
	"encoding/hex"
	"strings"
)

// Unquote is unquote. It leaves a malformed escape as it is, where url.PathUnescape would fail.
func Unquote(text string) string {
	parts := strings.Split(text, "%")
	for i := 1; i < len(parts); i++ {
		if decoded, _ := hex.DecodeString(parts[i][:min(2, len(parts[i]))]); len(decoded) == 1 {
			parts[i] = string(decoded) + parts[i][2:]
		} else {
			parts[i] = "%" + parts[i]
		}
	}
	return string([]rune(strings.Join(parts, ""))) // bytes that aren't UTF-8 become U+FFFD
}
