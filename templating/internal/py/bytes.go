package py

import (
	"encoding/hex"

	"goplay/internal/base/value"
	"goplay/internal/py/pycodec"
)

func bytesMethod(name string) Method {
	switch name {
	case "decode":
		return on(decode)
	case "hex":
		return query(func(raw value.Bytes) value.Value { return hex.EncodeToString([]byte(raw)) })
	}
	return nil
}

func escapeNonASCII(text string) string {
	escaped, _ := pycodec.Encode(text, "ascii", pycodec.HandlerNamed("backslashreplace")) // it can escape anything
	return escaped
}
