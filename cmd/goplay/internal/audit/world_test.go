//go:build conform

package audit

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"goplay/cmd/goplay/internal/output"
	"goplay/internal/base/dialect"
	"goplay/internal/base/value"
	"goplay/internal/format/settings"
	"goplay/internal/remote/connection"
)

// world is a scratch project, in which one trial after another sets some sources and describes what goplay makes of them.
type world struct {
	t       *testing.T
	folder  string
	dialect *dialect.Dialect
	// selected holds each name that follows a dot somewhere in goplay outside the settings.
	selected map[string]bool
	// http and https are the addresses of the url lookup's servers.
	http, https string
	remembered  map[string]string
}

func newWorld(t *testing.T, release string) *world {
	w := &world{t: t, folder: t.TempDir(), selected: selectedNames(t), remembered: map[string]string{}}
	var err error
	w.dialect, err = dialect.Parse(release)
	w.check(err)
	t.Chdir(w.folder)
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if strings.HasPrefix(name, "ANSIBLE_") || strings.HasPrefix(name, "K8S_") || strings.HasSuffix(strings.ToLower(name), "_proxy") {
			t.Setenv(name, "") // restores it afterwards
			w.check(os.Unsetenv(name))
		}
	}
	t.Setenv("HOME", w.folder)
	t.Setenv("GOPLAY_ANSIBLE_VERSION", release)
	w.furnish()
	return w
}

func (w *world) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) write(name, content string) {
	w.check(os.MkdirAll(filepath.Dir(name), 0o755))
	w.check(os.WriteFile(name, []byte(content), 0o700))
}

func selectedNames(t *testing.T) map[string]bool {
	names := map[string]bool{}
	err := filepath.WalkDir("../../../..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") || strings.Contains(path, "format/settings/") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		for node := range ast.Preorder(file) {
			if selector, ok := node.(*ast.SelectorExpr); ok {
				names[selector.Sel.Name] = true
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return names
}

func (g given) in(p place) map[string]any {
	values := map[string]any{}
	for s, v := range g {
		if s.place == p {
			values[s.name] = v
		}
	}
	return values
}

// observe describes the state or the behaviour of whatever must act on the option.
func (w *world) observe(o *option, values given) (string, error) {
	sections := map[string]string{}
	for name, v := range values.in(inFile) {
		section, key, _ := strings.Cut(name, ".")
		sections[section] += fmt.Sprintf("%s = %v\n", key, v)
	}
	config := ""
	for section, keys := range sections {
		config += "[" + section + "]\n" + keys
	}
	w.write("ansible.cfg", config)
	for name, v := range values.in(inEnvironment) {
		w.t.Setenv(name, fmt.Sprint(v))
		defer os.Unsetenv(name)
	}
	s, err := settings.Load("")
	if err != nil {
		return "", err
	}
	switch o.kind {
	case "connection":
		return w.connection(s, o.plugin, "", values)
	case "become":
		return w.connection(s, "local", o.plugin, values)
	case "callback":
		return w.outputs(s, o.plugin)
	case "lookup":
		return w.lookup(o, values)
	case "inventory":
		return w.inventory(s, o, values)
	case "cache", "vars", "strategy":
		return w.fields(s), nil
	case "shell":
		return w.task(values)
	}
	if len(o.Vars) > 0 && !slices.Contains(settings.InertSources(), o.Vars[0].Name) || o.name == "DEFAULT_SYSLOG_FACILITY" {
		return w.task(values)
	}
	return w.general(s)
}

// general is for a setting that any part may read.
func (w *world) general(s *settings.Settings) (string, error) {
	seen := w.fields(s)
	for _, plugin := range []string{"ssh", "paramiko_ssh"} {
		resolved, err := w.connection(s, plugin, "sudo", nil)
		if err != nil {
			return "", err
		}
		seen += resolved
	}
	shown, err := w.outputs(s, "default")
	return seen + shown, err
}

// fields describes those fields of the settings that some other package names.
func (w *world) fields(s *settings.Settings) string {
	var seen strings.Builder
	all := reflect.ValueOf(s).Elem()
	for i := range all.NumField() {
		if field := all.Type().Field(i); field.IsExported() && w.selected[field.Name] && field.Name != "Deprecations" {
			describe(&seen, all.Field(i))
		}
	}
	return seen.String()
}

func (w *world) connection(s *settings.Settings, plugin, method string, values given) (string, error) {
	text := func(name string) string {
		keyword, _ := values.in(inKeyword)[name].(string)
		return keyword
	}
	port, _ := values.in(inKeyword)["port"].(int)
	keywords := connection.Keywords{
		Connection: plugin, RemoteUser: text("remote_user"), Port: port,
		Become: new(method != ""), BecomeMethod: method,
		BecomeUser: text("become_user"), BecomeExe: text("become_exe"), BecomeFlags: text("become_flags"),
	}
	s.BecomeAllowSameUser = s.BecomeAllowSameUser || plugin == "local" // the test may run as root
	variable := func(name string) (value.Value, bool, error) {
		v, found := values.in(inVariable)[name]
		if !found {
			return nil, false, nil
		}
		parsed, err := value.ParseJSON([]byte(toJSON(v)))
		return parsed, true, err
	}
	c, err := connection.NewPool(connection.Options{Settings: s}).For("host", keywords, variable)
	if err != nil {
		return "", err
	}
	var seen strings.Builder
	describe(&seen, reflect.ValueOf(c))
	return seen.String(), nil
}

func (w *world) outputs(s *settings.Settings, plugin string) (string, error) {
	sink, err := os.Create("printed")
	w.check(err)
	defer sink.Close()
	s.ForceColor = !s.ForceColor // so that the colours are read
	console := output.NewConsole(s, sink, sink)
	defer console.Close()
	selection := output.Selection{Stdout: plugin}
	if slices.Contains([]string{"junit", "tree", "timer", "profile_tasks", "profile_roles"}, plugin) {
		selection = output.Selection{Stdout: "null", Enabled: []string{plugin}}
	}
	subscribers, err := output.Subscribers(console, selection)
	var seen strings.Builder
	describe(&seen, reflect.ValueOf(subscribers))
	// The outputs keep the settings, and read these when an event comes.
	return seen.String() + w.fields(s), err
}

// opaque are the types that differ from one trial to the next, or that would show a value which nothing has read.
var opaque = []reflect.Type{
	reflect.TypeFor[*settings.Settings](), reflect.TypeFor[*connection.Pool](), reflect.TypeFor[*os.File](), reflect.TypeFor[time.Time](),
}

// describe writes out all that v holds, with no addresses.
func describe(out *strings.Builder, v reflect.Value) {
	describeWithin(out, v, map[uintptr]bool{})
}

func describeWithin(out *strings.Builder, v reflect.Value, visited map[uintptr]bool) {
	if !v.IsValid() || slices.Contains(opaque, v.Type()) {
		return
	}
	switch v.Kind() {
	case reflect.Func, reflect.Chan, reflect.UnsafePointer:
	case reflect.Pointer:
		if !visited[v.Pointer()] {
			visited[v.Pointer()] = true
			describeWithin(out, v.Elem(), visited)
		}
	case reflect.Interface:
		describeWithin(out, v.Elem(), visited)
	case reflect.Struct:
		out.WriteString(v.Type().Name())
		for i := range v.NumField() {
			describeWithin(out, v.Field(i), visited)
		}
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			describeWithin(out, v.Index(i), visited)
		}
	case reflect.Map:
		entries := map[string]reflect.Value{}
		for key, entry := range v.Seq2() {
			entries[fmt.Sprint(key)] = entry
		}
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			out.WriteString(key)
			describeWithin(out, entries[key], visited)
		}
	default:
		fmt.Fprint(out, v)
	}
	out.WriteString(";")
}
