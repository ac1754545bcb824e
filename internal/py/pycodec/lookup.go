package pycodec

import (
	"slices"
	"strings"
)

// Canonical gives the name of Python's module for an encoding, as in latin_1 for ISO-8859-1, or "".
func Canonical(name string) string {
	isSeparator := func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '.' }
	key := strings.Join(strings.FieldsFunc(strings.ToLower(name), isSeparator), "_")
	if key == "utf_8" {
		return key
	}
	for _, known := range names {
		for alias := range strings.FieldsSeq(known.aliases) {
			if alias == key || alias == strings.ReplaceAll(key, ".", "_") {
				return known.name
			}
		}
	}
	if slices.ContainsFunc(names, func(known codecName) bool { return known.name == key }) {
		return key
	}
	return ""
}

type codecName struct{ name, aliases string }

// Lookup finds an encoding by any of Python's names for it.
func Lookup(given string) (*Codec, error) {
	name := Canonical(given)
	switch name {
	case "":
		return nil, errorf("LookupError", "unknown encoding: %s", given)
	case "utf_8", "utf_8_sig":
		return utf8Codec(name, name == "utf_8_sig"), nil
	case "utf_16", "utf_16_le", "utf_16_be":
		return units{size: 2, bigEndian: name == "utf_16_be"}.codec(name, name == "utf_16"), nil
	case "utf_32", "utf_32_le", "utf_32_be":
		return units{size: 4, bigEndian: name == "utf_32_be"}.codec(name, name == "utf_32"), nil
	case "utf_7":
		return utf7Codec(), nil
	case "unicode_escape", "raw_unicode_escape":
		return escapeCodec(name, name == "raw_unicode_escape"), nil
	case "base64_codec", "bz2_codec", "hex_codec", "quopri_codec", "rot_13", "uu_codec", "zlib_codec":
		return nil, errorf("LookupError", "'%s' is not a text encoding", given)
	case "idna", "punycode":
		return nil, errorf("LookupError", "'%s' is an encoding of domain names, not of files", given)
	}
	if !isLinked(name) {
		return nil, errorf("LookupError", "this part of goplay's agent does not hold the encoding %s", given)
	}
	if i := slices.IndexFunc(shiftings, func(s shifting) bool { return s.name == name }); i >= 0 {
		return shiftings[i].codec(), nil
	}
	if page := pageNamed(name); page != nil {
		return page.codec(), nil
	}
	return nil, errorf("LookupError", "goplay does not support the encoding %s", given)
}

func pageNamed(name string) *page {
	i := slices.IndexFunc(pages, func(a amendments) bool { return a.name == name })
	if i < 0 {
		return nil
	}
	base, width := baseOf(name)
	return &page{amendments: pages[i], base: base, width: width}
}
