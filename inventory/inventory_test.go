package inventory

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"goplay/internal/base/value"
	"goplay/internal/format/datafile"
	"goplay/internal/format/settings"
	"goplay/internal/testkit/fuzzing"
)

const sample = "u a=1\n[web]\nwéb[1:3]:22 b='x y' # c\n[db]\nd\n[top:children]\nweb\ndb\n[top:vars]\nc=[1, 'x']\n"

func optionsFor(t testing.TB, name, content string) Options {
	s := settings.Defaults()
	s.Inventory = []string{filepath.Join(t.TempDir(), name)}
	if err := os.WriteFile(s.Inventory[0], []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return Options{Settings: s, Loader: datafile.NewLoader(nil, nil)}
}

func mustLoad(t testing.TB, options Options) *Inventory {
	inv, err := Load(options)
	if err != nil {
		t.Fatal(err)
	}
	return inv
}

func TestINIAsWindowsSavesIt(t *testing.T) {
	options := optionsFor(t, "hosts", sample)
	clean := mustLoad(t, options).Listing()
	if err := os.WriteFile(options.Settings.Inventory[0], []byte("\ufeff"+strings.ReplaceAll(sample, "\n", "\r\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	saved := mustLoad(t, options).Listing()
	if !value.Equal(clean, saved) || clean.Dict("_meta").Dict("hostvars").Len() != 5 {
		t.Errorf("got %s\nand %s", value.Repr(saved), value.Repr(clean))
	}
}

// cloud stands for plugins from outside.
type cloud struct{}

func (cloud) ReadSource(plugin, _ string, soFar func() *value.Dict) (*value.Dict, error) {
	return value.DictOf("cloud", append(value.Strings(soFar().Dict("ungrouped").Value("hosts")), plugin)), nil
}

func (cloud) VarsPlugins() []string { return []string{"host_group_vars", "owner"} }

func (cloud) VarsStage(string) (string, error) { return "", nil }

func (cloud) Vars(plugin, _ string, owners []string, _ bool, _ string, _ func() *value.Dict) (*value.Dict, error) {
	return value.DictOf(plugin, owners), nil
}

func TestPlugins(t *testing.T) {
	options := optionsFor(t, "cloud.yml", "plugin: my.cloud.vm")
	options.Settings.Inventory = append([]string{"earlier,"}, options.Settings.Inventory...)
	if _, err := Load(options); err == nil || !strings.Contains(err.Error(), "my.cloud.vm") {
		t.Errorf("without plugins: got %v", err)
	}
	options.Plugins = cloud{}
	inv := mustLoad(t, options)
	layers, err := inv.Layers(inv.Host("earlier"), nil)
	var owners []string
	for _, layer := range layers {
		owners = append(owners, value.Strings(layer.Value("owner"))...)
	}
	if got := fmt.Sprint(value.Strings(inv.Groups().Value("cloud")), owners, err); got != "[earlier my.cloud.vm] [all cloud earlier] <nil>" {
		t.Errorf("got %s", got)
	}
}

// Whatever a file holds, all has each of its hosts exactly once.
func FuzzINI(f *testing.F) {
	seeds := []string{sample, "[a:children]\nb\n[b:children]\na", "h[a:c][01:02] x=\"{'a': (1, b'\\x41')}\"", "[all]\n[::1]:2"}
	inv := &Inventory{options: Options{Settings: settings.Defaults()}}
	fuzzing.Run(f, seeds, func(t *testing.T, text string) {
		r := reader{inv: inv, graph: inv.newGraph()}
		_ = r.parseINI(text, "f")
		if r.finish(); len(r.all.members()) != len(r.hosts) {
			t.Errorf("all has %d of %d hosts", len(r.all.members()), len(r.hosts))
		}
	})
}

// A pattern never selects a host twice, nor one that it excludes.
func FuzzPattern(f *testing.F) {
	seeds := []string{"top:&web", "web[0:1],db[-1]", "~(w|d)", "w*[!1]", "!", "[::1]:22", "web[1:0]"}
	inv := mustLoad(f, optionsFor(f, "hosts", sample))
	fuzzing.Run(f, seeds, func(t *testing.T, pattern string) {
		inv.invalidate()
		if hosts, _ := inv.Select(pattern); len(setOf(hosts)) != len(hosts) {
			t.Error("a host is selected twice")
		}
		if hosts, _ := inv.Select(pattern + ",!db"); slices.Contains(hosts, inv.Host("d")) {
			t.Error("an excluded host is selected")
		}
	})
}

func BenchmarkLoad100000(b *testing.B) {
	for name, lines := range map[string][2]string{
		"hosts.ini": {"[group%d]\n", "host%d ansible_host=10.0.%d.%d role=web\n"},
		"hosts.yml": {"group%d:\n  hosts:\n", "    host%d:\n      ansible_host: 10.0.%d.%d\n      role: web\n"},
	} {
		var content strings.Builder
		for i := range 100_000 {
			if i%100 == 0 {
				fmt.Fprintf(&content, lines[0], i/100)
			}
			fmt.Fprintf(&content, lines[1], i, i/256%256, i%256)
		}
		options := optionsFor(b, name, content.String())
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				options.Loader = datafile.NewLoader(nil, nil)
				inv := mustLoad(b, options)
				hosts, _ := inv.Select("all")
				for _, h := range hosts {
					if _, err := inv.Layers(h, nil); err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
}

func BenchmarkLayers(b *testing.B) {
	inv, dirs := mustLoad(b, optionsFor(b, "hosts", sample)), []string{b.TempDir()}
	h := inv.Host("d")
	for b.Loop() {
		_, _ = inv.Layers(h, dirs)
	}
}
