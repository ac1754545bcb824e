package pycodec

import (
	"encoding/base64"
	"strings"
	"unicode/utf8"
)

const base64Digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

// utf7Codec is RFC 2152: what is not plain ASCII goes between + and -, as UTF-16 in Base64.
func utf7Codec() *Codec {
	return &Codec{Name: "utf_7", label: "utf7", newEncoder: newUTF7Encoder, newDecoder: newUTF7Decoder}
}

func newUTF7Encoder(out *strings.Builder) encoder {
	form := units{size: 2, bigEndian: true}
	var shifted strings.Builder
	return func(r rune) bool {
		isDirect := ' ' <= r && r < '~' && r != '\\' && r != '+' || r == '\t' || r == '\r' || r == '\n'
		if r == '+' && shifted.Len() == 0 {
			out.WriteString("+-")
			return true
		}
		if !isDirect && r != endOfText {
			if !form.encode(&shifted, r) {
				form.write(&shifted, r)
			}
			return true
		}
		if shifted.Len() > 0 {
			out.WriteString("+" + base64.RawStdEncoding.EncodeToString([]byte(shifted.String())))
			shifted.Reset()
			if r == endOfText || strings.ContainsRune(base64Digits+"-", r) {
				out.WriteByte('-')
			}
		}
		if r != endOfText {
			out.WriteRune(r)
		}
		return true
	}
}

func newUTF7Decoder(out *strings.Builder) decoder {
	return func(content string) (int, string) {
		if content[0] >= utf8.RuneSelf {
			return 1, "unexpected special character"
		}
		if content[0] != '+' {
			out.WriteByte(content[0])
			return 1, ""
		}
		if strings.HasPrefix(content, "+-") {
			out.WriteByte('+')
			return 2, ""
		}
		rest := strings.TrimLeft(content[1:], base64Digits)
		digits := content[1 : len(content)-len(rest)]
		raw, err := base64.RawStdEncoding.Strict().DecodeString(digits)
		if err == nil {
			var text string
			if text, err = Decode(string(raw), "utf_16_be", HandlerNamed("surrogatepass")); err == nil {
				out.WriteString(text)
			}
		}
		if err != nil || digits == "" && rest != "" {
			return min(len(digits)+2, len(content)), "ill-formed sequence"
		}
		return len(content) - len(strings.TrimPrefix(rest, "-")), ""
	}
}
