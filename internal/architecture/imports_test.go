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
		except:    []string{"goplay/cmd/goplay", "goplay/internal/cli", "goplay/engine"},
		forbidden: []string{"goplay/engine", "goplay/internal/cli"},
	},
	{
		why:       "the engine prints nothing",
		from:      []string{"goplay/engine"},
		forbidden: []string{"goplay/internal/cli", "goplay/internal/output"},
	},
	{
		why:       "shared layers know nothing of what is built on them",
		from:      []string{"goplay/internal"},
		except:    []string{"goplay/internal/cli"},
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
			"goplay/templating", "goplay/inventory", "goplay/modules/actions", "goplay/internal/yaml", "go.yaml.in", "k8s.io",
			"github.com/spf13/cobra",
		},
	},
	{
		why:       "test machinery is never shipped",
		from:      []string{"goplay/cmd"},
		forbidden: []string{"testing", "goplay/internal/testhost"},
	},
}

func under(path string, patterns []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return strings.HasPrefix(path+"/", pattern+"/") })
}

func TestImportsPointOneWay(t *testing.T) {
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "goplay/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, rule := range importRules {
		covered := 0
		for line := range strings.Lines(string(listing)) {
			paths := strings.Fields(line)
			if !under(paths[0], rule.from) || under(paths[0], rule.except) {
				continue
			}
			covered++
			for _, dependency := range paths[1:] {
				if under(dependency, rule.forbidden) {
					t.Errorf("%s depends on %s, but %s", paths[0], dependency, rule.why)
				}
			}
		}
		if covered == 0 {
			t.Errorf("no package is under the rule that %s", rule.why)
		}
	}
}
