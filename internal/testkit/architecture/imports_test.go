// Package architecture holds the tests of the rules in docs/architecture.md.
package architecture

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// A pattern covers that package and everything below it.
var importRules = []struct {
	why          string
	from, except []string
	forbidden    []string
}{
	{
		why:       "only the command line uses the engine",
		from:      []string{"goplay"},
		except:    []string{"goplay/cmd/goplay", "goplay/engine"},
		forbidden: []string{"goplay/engine"},
	},
	{
		why:  "running tasks knows of no mode, and of no provider but through its interface",
		from: []string{"goplay/engine/internal"},
		forbidden: []string{
			"goplay/engine/plan", "goplay/engine/journal", "goplay/engine/origin", "goplay/engine/doctor", "goplay/engine/debugger",
			"goplay/engine/explain",
			"goplay/internal/sdk/overlay", "goplay/internal/bridge", "goplay/modules",
		},
	},
	{
		why:       "shared layers know nothing of what is built on them",
		from:      []string{"goplay/internal"},
		forbidden: []string{"goplay/inventory", "goplay/modules", "goplay/templating"},
	},
	{
		why:       "a host has neither templates nor an inventory",
		from:      []string{"goplay/modules"},
		except:    []string{"goplay/modules/actions"},
		forbidden: []string{"goplay/inventory", "goplay/templating"},
	},
	{
		why:       "templating stands alone",
		from:      []string{"goplay/templating"},
		forbidden: []string{"goplay/inventory", "goplay/modules"},
	},
	{
		why:  "the agent stays small",
		from: []string{"goplay/cmd/goplay-agent"},
		forbidden: []string{
			"goplay/templating", "goplay/inventory", "goplay/modules/actions", "goplay/internal/format/yaml", "k8s.io",
			"github.com/spf13/cobra",
		},
	},
	{
		why:       "test machinery is never shipped",
		from:      []string{"goplay/cmd"},
		forbidden: []string{"testing", "goplay/internal/testkit"},
	},
}

// layers are the folders of internal/. Each imports only those before it.
var layers = []string{"base", "py", "format", "sdk", "remote", "bridge", "testkit"}

func under(path string, patterns []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return strings.HasPrefix(path+"/", pattern+"/") })
}

// dependencies maps each package of the project to all that it imports, directly or not.
func dependencies(t *testing.T) map[string][]string {
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "goplay/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	packages := map[string][]string{}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		packages[paths[0]] = paths[1:]
	}
	return packages
}

// layerOf gives the position in layers of a package's folder, or -1.
func layerOf(path string) int {
	return slices.IndexFunc(layers, func(layer string) bool { return under(path, []string{"goplay/internal/" + layer}) })
}

func TestLayersKeepTheirOrder(t *testing.T) {
	for path, imported := range dependencies(t) {
		if !under(path, []string{"goplay/internal"}) {
			continue
		}
		if layerOf(path) < 0 {
			t.Errorf("%s is in none of the layers %v", path, layers)
			continue
		}
		for _, dependency := range imported {
			if layerOf(dependency) > layerOf(path) {
				t.Errorf("%s depends on %s, which is in a later layer", path, dependency)
			}
		}
	}
}

func TestImportsPointOneWay(t *testing.T) {
	packages := dependencies(t)
	for _, rule := range importRules {
		covered := 0
		for path, imported := range packages {
			if !under(path, rule.from) || under(path, rule.except) {
				continue
			}
			covered++
			for _, dependency := range imported {
				if under(dependency, rule.forbidden) {
					t.Errorf("%s depends on %s, but %s", path, dependency, rule.why)
				}
			}
		}
		if covered == 0 {
			t.Errorf("no package is under the rule that %s", rule.why)
		}
	}
}
