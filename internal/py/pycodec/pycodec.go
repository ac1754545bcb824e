// Package pycodec converts text to and from the encodings that playbooks name by Python's names.
package pycodec

import (
	"fmt"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
)

func find(name string) (encoding.Encoding, error) {
	spelling := strings.ReplaceAll(strings.ToLower(name), "_", "-")
	switch strings.ReplaceAll(spelling, "-", "") {
	case "utf8":
		return encoding.Nop, nil // bytes that aren't UTF-8 pass through, as with Python's surrogateescape
	case "utf8sig":
		return unicode.UTF8BOM, nil
	case "utf16":
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), nil
	}
	spelling = strings.NewReplacer("latin-", "latin", "16-", "16", "iso8859", "iso-8859", "cp125", "windows-125",
		"us-ascii", "us-ascii", "ascii", "us-ascii", "shift-jis", "shift_jis").Replace(spelling)
	if found, err := ianaindex.IANA.Encoding(spelling); err == nil && found != nil {
		return found, nil
	}
	return nil, fmt.Errorf("unknown encoding: %s", name)
}

// Encode is text.encode(name).
func Encode(text, name string) (string, error) {
	codec, err := find(name)
	if err != nil {
		return "", err
	}
	encoded, err := codec.NewEncoder().String(text)
	if err != nil {
		return "", fmt.Errorf("'%s' codec can't encode the text: %w", name, err)
	}
	return encoded, nil
}

// Decode is content.decode(name).
func Decode(content, name string) (string, error) {
	codec, err := find(name)
	if err != nil {
		return "", err
	}
	return codec.NewDecoder().String(content)
}
