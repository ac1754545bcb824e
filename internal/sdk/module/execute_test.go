package module

import (
	"context"
	"strings"
	"testing"

	"goplay/internal/base/value"
	"goplay/internal/sdk/host"
)

// quietHost has no Log method, so tests stay out of the machine's syslog.
type quietHost struct{ host.Host }

type loggingHost struct {
	host.Host
	log *string
}

func (h loggingHost) Log(_, tag string, message func() string) { *h.log = tag + ": " + message() }

func probe() *Module {
	return &Module{
		Spec: Spec{Name: "test.probe", Params: []Param{
			{Name: "s", Aliases: []string{"s1"}}, {Name: "sd", Default: "x"}, {Name: "i", Type: Int}, {Name: "p", Type: Path},
			{Name: "li", Type: List, Elements: Int}, {Name: "ls", Type: List, Elements: Str, Choices: []any{"a", "b"}},
			{Name: "j", Type: JSON}, {Name: "by", Type: Bytes}, {Name: "bi", Type: Bits}, {Name: "c", Choices: []any{"yes", "no", "x"}},
			{Name: "sec", Secret: true}, {Name: "password"}, {Name: "input", Unlogged: true}, {Name: "e", Type: Bool, FromEnv: "SET"},
			{Name: "o", Type: Dict, Options: []Param{{Name: "a", Required: true, Aliases: []string{"aa"}}, {Name: "n", Type: Int, Default: 3}}},
		}},
		Run: func(_ context.Context, call *Call) (*value.Dict, error) {
			if call.Args.String("s") == "panic" {
				panic("boom")
			}
			return call.Args.Values.Copy().Set("text", "abc 12345").Set("number", 12345), nil
		},
	}
}

func request(t *testing.T, version, args string) *Request {
	t.Helper()
	parsed, err := value.ParseJSON([]byte(args))
	if err != nil {
		t.Fatal(err)
	}
	return &Request{Module: "probe", Args: parsed.(*value.Dict), AnsibleVersion: version}
}

// The expected values are what a Python module with the same parameters gave under each release.
func TestArgumentsBindAsInAnsible(t *testing.T) {
	h := quietHost{host.Local(host.Options{Env: []string{"HOME=/home/me", "SET=yes"}})}
	for _, c := range []struct{ version, args, key, want string }{
		{"2.17", `{"s": 1.0, "s1": ["a", 1]}`, "s", "['a', 1]"},
		{"2.17", `{"s": 1, "s1": 2}`, "warnings", "['Both option s and its alias s1 are set.']"},
		{"2.9", `{"sd": null}`, "sd", "None"},
		{"2.20", `{"sd": null}`, "sd", ""},
		{"2.17", `{"i": "1.0"}`, "msg", "argument 'i' is of type <class 'str'> and we were unable to convert to int: <class 'str'> cannot be converted to an int"},
		{"2.20", `{"i": "1.0"}`, "i", "1"},
		{"2.20", `{"i": "1.5"}`, "msg", `argument 'i' is of type str and we were unable to convert to int: "'1.5'" cannot be converted to an int`},
		{"2.17", `{"p": "~/$HOME/${NOPE}"}`, "p", "/home/me//home/me/${NOPE}"},
		{"2.17", `{"li": ["a"]}`, "msg", "Elements value for option 'li' is of type <class 'str'> and we were unable to convert to int: <class 'str'> cannot be converted to an int"},
		{"2.17", `{"ls": ["a", "z", "y"]}`, "msg", "value of ls must be one or more of: a, b. Got no match for: z, y"},
		{"2.17", `{"j": {"a": 1}}`, "j", `{"a": 1}`},
		{"2.17", `{"by": "1.5K"}`, "by", "1536"},
		{"2.17", `{"bi": "1Mb"}`, "bi", "1048576"},
		{"2.17", `{"by": "1Kb"}`, "msg", "argument 'by' is of type <class 'str'> and we were unable to convert to bytes: <class 'str'> cannot be converted to a Byte value"},
		{"2.17", `{"c": true}`, "c", "yes"},
		{"2.17", `{"c": null}`, "msg", "value of c must be one of: yes, no, x, got: None"},
		{"2.17", `{"sec": "234"}`, "text", "abc 1********5"},
		{"2.17", `{"sec": "234"}`, "number", hiddenValue},
		{"2.17", `{"sec": "234"}`, "sec", hiddenValue},
		{"2.17", `{"o": {}}`, "msg", "missing required arguments: a found in o"},
		{"2.17", `{"o": {"aa": 1}}`, "o", "{'aa': 1, 'a': '1', 'n': 3}"},
		{"2.17", `{"o": {"aa": 1, "z": 2}}`, "msg", "Unsupported parameters for (probe) module: o.z. Supported parameters include: a, n (aa)."},
		{"2.17", `{}`, "e", "True"},
	} {
		result := Execute(t.Context(), probe(), request(t, c.version, c.args), h)
		if got := value.Str(result.Value(c.key)); got != c.want {
			t.Errorf("%s under %s: %s is %q, not %q", c.args, c.version, c.key, got, c.want)
		}
	}
}

func TestSecretsStayOutOfTheLogAndOfFailures(t *testing.T) {
	var log string
	h := loggingHost{host.Local(host.Options{}), &log}
	call := request(t, "", `{"sec": "hush1", "password": "hush2", "input": "hush4", "s": "https://me:hush3@example.com/hush1"}`)
	Execute(t.Context(), probe(), call, h)
	if !strings.HasPrefix(log, "ansible-probe: Invoked with") || !strings.Contains(log, "example.com") || strings.Contains(log, "hush") {
		t.Errorf("logged %q", log)
	}
	log, call.NoLog = "", true
	if Execute(t.Context(), probe(), call, h); log != "" {
		t.Errorf("logged %q despite no_log", log)
	}
	result := Execute(t.Context(), probe(), request(t, "", `{"sec": "hush", "c": "hush!"}`), h)
	if !result.True("failed") || strings.Contains(value.Str(result), "hush") {
		t.Errorf("got %s", value.Str(result))
	}
}

func TestAPanicFailsOnlyTheTask(t *testing.T) {
	result := Execute(t.Context(), probe(), request(t, "", `{"s": "panic"}`), quietHost{host.Local(host.Options{})})
	if !result.True("failed") || !strings.Contains(result.Text("msg"), "boom") {
		t.Errorf("got %s", value.Str(result))
	}
}
