// Package charset finds a text encoding by one of Python's names for it.
package charset

import (
	"fmt"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// simplify reduces a name to its lower-case letters and digits.
func simplify(name string) string {
	return strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(name))
}

// Lookup spells the names out because x/text's indexes lack Python's, and read latin-1 as windows-1252.
func Lookup(name string) (encoding.Encoding, error) {
	key := simplify(name)
	switch key {
	case "", "utf8", "ascii", "usascii":
		return encoding.Nop, nil
	case "utf8sig":
		return unicode.UTF8BOM, nil
	case "utf16":
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), nil
	case "utf16le":
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), nil
	case "utf16be":
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), nil
	case "utf32":
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), nil
	case "utf32le":
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM), nil
	case "utf32be":
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM), nil
	case "latin1", "latin", "l1":
		return charmap.ISO8859_1, nil
	case "latin2":
		return charmap.ISO8859_2, nil
	case "shiftjis", "sjis", "cp932":
		return japanese.ShiftJIS, nil
	case "eucjp":
		return japanese.EUCJP, nil
	case "iso2022jp":
		return japanese.ISO2022JP, nil
	case "euckr", "cp949":
		return korean.EUCKR, nil
	case "gbk", "gb2312", "cp936":
		return simplifiedchinese.GBK, nil
	case "gb18030":
		return simplifiedchinese.GB18030, nil
	case "big5", "cp950":
		return traditionalchinese.Big5, nil
	case "latin9":
		return charmap.ISO8859_15, nil
	}
	codePage := strings.NewReplacer("ibmcodepage", "cp", "windowscodepage", "cp", "windows", "cp")
	for _, known := range charmap.All {
		if codePage.Replace(simplify(fmt.Sprint(known))) == codePage.Replace(key) {
			return known, nil
		}
	}
	return nil, fmt.Errorf("unknown encoding: %s", name)
}

// Decode turns content into text. Bytes that aren't UTF-8 pass through that encoding unharmed.
func Decode(name string, content []byte) (string, error) {
	codec, err := Lookup(name)
	if err != nil {
		return "", err
	}
	text, err := codec.NewDecoder().Bytes(content)
	return string(text), err
}

// Encode turns text into content.
func Encode(name, text string) (string, error) {
	codec, err := Lookup(name)
	if err != nil {
		return "", err
	}
	content, err := codec.NewEncoder().String(text)
	if err != nil {
		return "", fmt.Errorf("'%s' codec can't encode the text: %w", name, err)
	}
	return content, nil
}
