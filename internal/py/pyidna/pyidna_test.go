package pyidna

import (
	"slices"
	"strings"
	"testing"

	"goplay/internal/testkit/pyrecord"
)

func TestDomains(t *testing.T) {
	functions := map[string]func(string) (string, error){
		"encode idna": Encode, "decode idna": Decode, "encode punycode": EncodePunycode, "decode punycode": DecodePunycode,
	}
	pyrecord.Comparison{
		Python: `
def answer(function, text):
    direction, name = function.split()
    return text.encode(name).decode() if direction == "encode" else text.encode().decode(name)`,
		Go: func(args ...string) (any, error) { return functions[args[0]](args[1]) },
		Calls: slices.Concat(
			pyrecord.Product([]string{"encode idna", "encode punycode"}, []string{
				"", ".", "Plain.Example.", "a..b", "MÜNCHEN.De", "faß.de", "ΟΔΟΣ.ς", "例え。テスト", "ｆｕｌｌ.ｗｉｄｔｈ", "e\u0301\u00ad.x", "*._sip.ü_b c",
				"-ü-.ab--ü", "😀.ws", "пример.рф", "שלום.il", "a\u200db.é", "\ue000.x", "xn--ü", "\u00ad", strings.Repeat("a", 64), strings.Repeat("ü", 60),
				"aש.il", "ש1.il", "1ש.il", "ü\u00a0b", "İ.tr", "①.ü", "ü\u2028",
			}),
			pyrecord.Product([]string{"decode idna", "decode punycode"}, []string{
				"", "a..B.", "xn--mnchen-3ya.de", "xn--Mnchen-3YA", "xn--fa-hia", "xn--e1afmkfd.xn--p1ai.", "xn--a-", "xn--", "ü",
				"mnchen-3ya", "A.b c-9ya", "plain-", "e1afmkfd", "-tda", "a-9", "a-!",
			}),
		),
	}.Check(t)
}
