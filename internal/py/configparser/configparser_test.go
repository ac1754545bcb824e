package configparser

import (
	"errors"
	"testing"

	"goplay/internal/testkit/pyrecord"
)

func TestParse(t *testing.T) {
	pyrecord.Comparison{
		Python: `
import configparser, io
def answer(text, syntax):
    parser = configparser.RawConfigParser(allow_no_value=syntax == "bare", inline_comment_prefixes=[";"] * (syntax == "comments"))
    if syntax == "bare": parser.optionxform = str
    parser.read_string(text)
    out = io.StringIO()
    parser.write(out)
    for name in parser.sections():
        out.write("".join(key + "," for key in parser.options(name)) + "".join(f"{k}={v or ''}," for k, v in parser.items(name)))
    return out.getvalue()`,
		Go: func(args ...string) (any, error) {
			syntax := map[string]Syntax{
				"bare":     {AllowNoValue: true, Key: func(key string) string { return key }},
				"comments": {InlineComments: true},
			}[args[1]]
			file, err := syntax.Parse(args[0])
			if err != nil {
				return nil, err
			}
			out := file.String()
			for _, section := range file.Sections {
				for _, option := range file.Options(section) {
					out += option.Key + ","
				}
				for _, option := range file.Items(section) {
					out += option.Key + "=" + option.Value + ","
				}
			}
			return out, nil
		},
		Calls: pyrecord.Product([]string{
			"", "k=v", "[]", "[]]\n[ a ] b\n[c]d]e", "[a]\n[a]", "[a]\n[A]", "[a]\nk=1\nK=2", "[a]\n=v", "[a]\nKey", "[a]\nk\n  more",
			"[a]\r\nÜber Key : a=b \r\nu=http://x\r\n\r\n", "[a]\nk=\n  1\n\n  # no\n\n\t\t2\n\n\nl=3\n\n", "[a]\n  k=1\n  l=2\n   m=3\n n=4",
			"[a]\nk=1\n  [b]\n[c]\n  [d]", "[a] ; note\nk=1;2 ;3\n 4\t; 5\nl=6 # 7\nm=;8\nn= ;9", "[a]\n\u00a0k=1\n\u2003l=2\n  m\x1f",
			"[a]\nz=1\ny=2\n[DEFAULT]\nx=3\ny=4\n[b]\n[DEFAULT]\nw=5", "[DEFAULT]\nx=1\n[DEFAULT]\nx=2", "[default]\nx=1\n[a]", "[a]\n[b=1",
		}, []string{"", "bare", "comments"}),
	}.Check(t)
}

func TestInterpolate(t *testing.T) {
	const others = "[DEFAULT]\nroot=/%(name)s\nname=base\n[a]\nname=own\nloop=%(loop)s\npercent=5%%\nk="
	pyrecord.Comparison{
		Python: `
import configparser
def answer(text):
    parser = configparser.ConfigParser()
    parser.read_string(text)
    return parser.get("a", "K")`,
		Go: func(args ...string) (any, error) {
			file, err := Syntax{}.Parse(args[0])
			if err != nil {
				return nil, err
			}
			return file.Interpolate(file.Section("a"), file.Option(file.Section("a"), "K"))
		},
		Calls: [][]string{
			{others + "%(ROOT)s/%(name)s"}, {others + "%%(name)s %(percent)s"}, {others + "90%"}, {others + "a%2Fb"}, {others + "%(name)d"},
			{others + "%()s"}, {others + "%(name"}, {others + "%(Gone)s"}, {others + "%(loop)s"}, {others + "%(a)b)s"},
		},
		SameWording: true,
	}.Check(t)
}

func TestErrorNamesTheLine(t *testing.T) {
	_, err := Syntax{}.Parse("\ufeff[a]\r\nk = 1\r\n\r\nk = 2\r\n")
	if at, ok := errors.AsType[*Error](err); !ok || at.Line != 4 || !errors.Is(err, ErrDuplicateOption) {
		t.Errorf("got %v", err)
	}
}
