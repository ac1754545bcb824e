package engine

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"goplay/engine/internal/vars"
	"goplay/internal/bridge"
	"goplay/internal/format/datafile"
	"goplay/internal/format/settings"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/host"
	"goplay/internal/testkit/fakes"
	"goplay/inventory"
	"goplay/modules"
)

// The hosts have one program, `step LABEL [EXIT_CODE [SECONDS]]`. Each call adds HOST:LABEL to a trace when it ends.
// The host `down` is unreachable.
const hostsFile = `[up]
h1
h2
h3
[all:vars]
ansible_connection=local
[gone]
down ansible_connection=ssh ansible_host=127.0.0.1 ansible_port=1
`

// scenario is a project, as a txtar archive whose leading text is site.yml, and what running it with one fork gives.
type scenario struct {
	name, project string
	extraVars     []string
	trace         string
	exit          int
}

// check runs scenarios on fake hosts, or with `make conform-engine` through real Ansible.
func check(t *testing.T, scenarios []scenario) {
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			dir := writeProject(t, s.project)
			var trace []string
			var exit int
			if ansible := os.Getenv("GOPLAY_TEST_ANSIBLE"); ansible != "" {
				trace, exit = runAnsible(t, filepath.SplitList(ansible)[0], dir, s.extraVars)
			} else {
				f := &fleet{}
				exit = f.run(t, dir, 1, Options{ExtraVars: s.extraVars})
				trace = f.trace
			}
			if got := strings.Join(trace, " "); got != s.trace || exit != s.exit {
				t.Errorf("\n got %s, exit %d\nwant %s, exit %d", got, exit, s.trace, s.exit)
			}
		})
	}
}

// writeProject spells out `step: …` as a command that knows its host.
func writeProject(t *testing.T, project string) string {
	project = strings.ReplaceAll(project, "step: '", "command: 'step {{ inventory_hostname }}:")
	archive := txtar.Parse([]byte("-- hosts --\n" + hostsFile + "-- site.yml --\n" + project))
	dir := t.TempDir()
	if err := txtar.Write(archive, dir); err != nil {
		t.Fatal(err)
	}
	return dir
}

// fleet is the fake hosts of one run.
type fleet struct {
	mutex sync.Mutex
	trace []string
	// running counts the steps under way, and mostAtOnce is the highest that it has been.
	running, mostAtOnce int
}

func (f *fleet) step(_ context.Context, argv []string) host.Output {
	argv = append(argv, "0", "0")
	code, _ := strconv.Atoi(argv[2])
	seconds, _ := strconv.Atoi(argv[3])
	f.mutex.Lock()
	f.running++
	f.mostAtOnce = max(f.mostAtOnce, f.running)
	f.mutex.Unlock()
	time.Sleep(time.Duration(seconds) * time.Second) // only tests with a fake clock ask for that
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.running--
	f.trace = append(f.trace, argv[1])
	return host.Output{Code: code}
}

func (f *fleet) engine(t *testing.T, dir string, forks int, options Options) *Engine {
	s := settings.Defaults()
	s.Forks, s.Gathering = forks, "explicit"
	s.Inventory = []string{filepath.Join(dir, "hosts")}
	options.Settings, options.Loader = s, datafile.NewLoader(nil, nil)
	var err error
	if options.Inventory, err = inventory.Load(inventory.Options{Settings: s, Loader: options.Loader}); err != nil {
		t.Fatal(err)
	}
	machine := fakes.Host{Program: f.step}
	connections := fakes.Connections{Hosts: map[string]host.Host{"h1": machine, "h2": machine, "h3": machine}, Find: modules.Find}
	e := newEngine(options)
	if err := e.assemble(options, providers{nativeTables{}, connections, vars.NoFactCache{}, noPython{}}); err != nil {
		t.Fatal(err)
	}
	return e
}

func (f *fleet) run(t *testing.T, dir string, forks int, options Options) (exit int) {
	return runSite(t, f.engine(t, dir, forks, options), dir)
}

func runSite(t *testing.T, e *Engine, dir string) (exit int) {
	book, err := e.Load(filepath.Join(dir, "site.yml"))
	if err != nil {
		t.Fatal(err)
	}
	if exit, err = e.Run(t.Context(), book); err != nil {
		t.Log(err)
	}
	return exit
}

// noPython is a controller without Ansible.
type noPython struct{ python }

func (noPython) AddFolder(string, bool)                                 {}
func (noPython) ExpectModules([]action.ModuleUse)                       {}
func (noPython) SitePackages() []string                                 { return nil }
func (noPython) CollectionRoots([]string) []string                      { return nil }
func (noPython) Attach(bridge.Run)                                      {}
func (noPython) Guard(ctx context.Context) context.Context              { return ctx }
func (noPython) ProjectConnections() []string                           { return nil }
func (noPython) ClosePersistent()                                       {}
func (noPython) Interpreter() string                                    { return "" }
func (noPython) Function(string, string, bool) (bridge.Function, error) { return nil, nil }

func runAnsible(t *testing.T, bin, dir string, extraVars []string) (trace []string, exit int) {
	script := fmt.Sprintf("#!/bin/sh\necho \"$1\" >>%s/trace\nexit ${2:-0}\n", dir)
	if err := os.WriteFile(filepath.Join(dir, "step"), []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	command := exec.Command(filepath.Join(bin, "ansible-playbook"), "-f", "1", "-i", "hosts", "site.yml")
	for _, variables := range extraVars {
		command.Args = append(command.Args, "-e", variables)
	}
	command.Dir = dir
	command.Env = append(os.Environ(), "PATH="+dir+":"+os.Getenv("PATH"), "ANSIBLE_GATHERING=explicit", "ANSIBLE_PIPELINING=1",
		"ANSIBLE_PYTHON_INTERPRETER=/usr/bin/python3", "LC_ALL=C.UTF-8")
	output, _ := command.CombinedOutput() // the exit code is compared
	t.Logf("%s", output)
	written, _ := os.ReadFile(filepath.Join(dir, "trace")) // without a step there is none
	return strings.Fields(string(written)), command.ProcessState.ExitCode()
}
