package templating_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
	"goplay/templating"
)

var benchConditions = forms(`enabled ; family == 'Debian' ; absent is defined ; not enabled or release | int >= 12 ;
	result.rc != 0 and 'error' in result.stderr ; family in ['RedHat', 'Suse'] ; hosts | length > 1 ; absent | default(false) ;
	services[0].name.startswith('svc') ; result.missing is not defined`)

func benchVariables() *value.Dict {
	var hosts, services []*value.Dict
	for i := range 60 {
		hosts = append(hosts, value.DictOf("name", fmt.Sprint("web", i), "address", fmt.Sprint("10.0.0.", i), "zone", fmt.Sprint("z", i%3), "spare", i%7 == 0))
		services = append(services, value.DictOf("name", fmt.Sprint("svc", i), "port", 8000+i, "zones", []string{"z0", "z2"},
			"options", value.DictOf("http_check", "/health", "max_conn", 100, "keep_alive", true)))
	}
	return value.DictOf("hosts", hosts, "services", services, "enabled", true, "family", "Debian", "release", "12",
		"result", value.DictOf("rc", 1, "stderr", "an error"))
}

type jinjaResult struct {
	NS     float64
	Output string
}

func askJinja(b *testing.B, variables *value.Dict) (results map[string]jinjaResult) {
	b.Helper()
	template, err := os.ReadFile("testdata/config.j2")
	python := variant("2.17").python(b)
	if err != nil || python == "" {
		b.Fatalf("needs -ansible with the folder of Ansible 2.17, as `make bench-templates` gives it (%v)", err)
	}
	job, _ := value.JSON(value.DictOf("variables", variables, "conditions", benchConditions, "template", string(template)), value.JSONOptions{})
	command := exec.Command(python, "testdata/jinja_bench.py")
	command.Stdin, command.Stderr = strings.NewReader(job), os.Stderr
	output, err := command.Output()
	if err == nil {
		err = json.Unmarshal(output, &results)
	}
	if err != nil {
		b.Fatal(err)
	}
	return results
}

// cpuTime counts the garbage collector's threads too, and not the time spent waiting for a busy machine.
func cpuTime() float64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return float64(usage.Utime.Nano() + usage.Stime.Nano())
}

func BenchmarkBesideJinja(b *testing.B) {
	variables := benchVariables()
	jinja := askJinja(b, variables)
	templar := templating.New(variant("2.17").options(b)).Bind(scope{variables})
	var conditions []value.Value
	for _, text := range benchConditions {
		conditions = append(conditions, written(text))
	}
	outcomes := value.NewList(make([]value.Value, len(conditions))...)
	for name, work := range map[string]func() (value.Value, error){
		"conditions": func() (_ value.Value, err error) {
			for i := 0; err == nil && i < len(conditions); i++ {
				outcomes.Items[i], err = templar.Condition(conditions[i])
			}
			return outcomes, err
		},
		"template": func() (value.Value, error) {
			return templar.RenderFile("testdata/config.j2", action.RenderOptions{TrimBlocks: true})
		},
	} {
		b.Run(name, func(b *testing.B) {
			if got, err := work(); value.Str(got) != jinja[name].Output {
				b.Fatalf("got %.300s (%v), and Jinja2 %.300s", value.Str(got), err, jinja[name].Output)
			}
			b.ReportAllocs()
			start := cpuTime()
			for b.Loop() {
				_, _ = work()
			}
			each := (cpuTime() - start) / float64(b.N)
			b.ReportMetric(each, "cpu-ns/op")
			b.ReportMetric(jinja[name].NS, "jinja-cpu-ns/op")
			b.ReportMetric(jinja[name].NS/each, "times-faster")
		})
	}
}

// BenchmarkCharacterByIndex should cost the same at each length.
func BenchmarkCharacterByIndex(b *testing.B) {
	for _, length := range []int{1_000, 1_000_000} {
		b.Run(fmt.Sprint(length), func(b *testing.B) {
			variables := value.DictOf("text", value.Unsafe(strings.Repeat("é", length)))
			templar := templating.New(variants[0].options(b)).Bind(scope{variables})
			condition := written("text[text | length // 2] == 'é'")
			for b.Loop() {
				if holds, err := templar.Condition(condition); !holds {
					b.Fatal(err)
				}
			}
		})
	}
}
