// Package charset converts as Ansible's to_text and to_bytes do.
package charset

import (
	"cmp"

	"goplay/internal/py/pycodec"
)

// Decode turns content into text. Bytes that aren't UTF-8 pass through that encoding unharmed.
func Decode(name string, content []byte) (string, error) {
	return pycodec.Decode(string(content), cmp.Or(name, "utf-8"), pycodec.SurrogateEscape)
}
