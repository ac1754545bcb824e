package pycodec

import (
	"testing"

	"goplay/internal/testkit/fuzzing"
)

// FuzzDecode gives bytes to one codec of each kind. Where strict decoding succeeds, a lenient handler must change nothing.
func FuzzDecode(f *testing.F) {
	names := []string{
		"utf_8_sig", "utf_16", "utf_32_be", "utf_7", "unicode_escape", "raw_unicode_escape", "cp1252", "shift_jis", "euc_jp", "gb18030",
		"iso2022_jp",
	}
	var codecs []*Codec
	for _, name := range names {
		codec, err := Lookup(name)
		if err != nil {
			f.Fatal(err)
		}
		codecs = append(codecs, codec)
	}
	seeds := []string{
		"\xff\xfea\x00\x3d\xd8\x00\xde", "\x00\x01\xf6\x00", "a+AOk-b+2D3eAA", `\x41\u00e9\U0001f600\101\N{EM DASH}`,
		"\x82\xa0\x8f\xb0\xa1\x81\x30\x81\x30", "\x1b$B$\"\x1b(Ba",
	}
	fuzzing.Run(f, seeds, func(t *testing.T, content string) {
		for _, codec := range codecs {
			strict, refusal := codec.Decode(content, Strict)
			if lenient, err := codec.Decode(content, SurrogateEscape); refusal == nil && (err != nil || lenient != strict) {
				t.Errorf("%s gives %q, but %q when it is lenient", codec.Name, strict, lenient)
			}
		}
	})
}
