//go:build e2e

package plangen

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"goplay/internal/base/dialect"
	"goplay/internal/format/vault"
	"goplay/internal/testkit/modgen"
	"goplay/internal/testkit/testhost"
)

var (
	seeds = flag.Uint64("seeds", 30, "how many playbooks to generate")
	only  = flag.String("only", "", "run only these of the seeds, with commas between them")
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// TestHostsPlanKeepsItsPromises plans and runs each playbook twice, so that the second plan meets a host that has converged.
// Every other run is an apply of the saved plan.
func TestHostsPlanKeepsItsPromises(t *testing.T) {
	box := newSandbox(t)
	vaultFile, err := vault.Encrypt([]byte("vault_word: "+vaultWord+"\n"), vault.Secret{Password: "password"}, "")
	check(t, err)
	counts := map[string]int{}
	for seed := range *seeds {
		if *only != "" && !slices.Contains(strings.Split(*only, ","), fmt.Sprint(seed)) {
			continue
		}
		d, err := draw(seed, vaultFile)
		check(t, err)
		check(t, box.Start(d.Call))
		for pass := range uint64(2) {
			r := playRound(t, box, (seed+pass)%2 == 0)
			r.tasks = d.tasks
			r.count(counts)
			if faults := r.faults(); len(faults) > 0 {
				book, _ := json.Marshal(d.tasks)
				t.Errorf("seed %d, pass %d, as %s:\n%s\n%s\n%s\n%s", seed, pass, d.User, strings.Join(faults, "\n"), book, r.text, r.runErrors)
				break
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		t.Logf("%6d %s", counts[name], name)
	}
}

func newSandbox(t *testing.T) *modgen.Sandbox {
	network, err := testhost.NewNetwork(t.TempDir(), filepath.Join(t.TempDir(), "hosts.ini"))
	check(t, err)
	t.Cleanup(network.Close)
	options := modgen.HostOptions(os.Getenv("GOPLAY"))
	options.Packages = append(options.Packages, "firewalld", "iptables", "locales", "ufw")
	host, err := network.Start("h1", options)
	check(t, err)
	check(t, host.Command("systemctl", "disable", "--now", "firewalld").Run())
	listener, err := net.Listen("tcp", modgen.WebAddress)
	check(t, err)
	server := &http.Server{Handler: modgen.Web()}
	t.Cleanup(func() { server.Close() })
	go server.Serve(listener) //nolint:errcheck // it ends when it is closed
	return &modgen.Sandbox{Host: host, Shared: options.Shared}
}

// round is a plan and the run after it. The sandbox is both the controller and the host.
type round struct {
	box   *modgen.Sandbox
	tasks []object

	before, afterPlan, afterRun modgen.Snapshot
	planCode, runCode           int
	applied                     bool
	// text is what the plan printed, shown all that it wrote for people and programs, and saved its file.
	text, shown, saved, runErrors string
	plan                          report
	run                           map[string]result
}

type facts struct{ Type, Mode, Owner, Group, Target, SHA256, Entry, Version, Value string }

type change struct {
	Kind, Name, Action, Caveat string
	After                      facts
	Files                      []string
	Backup                     bool
}

type outcome struct{ Status, Assumes string }

type report struct {
	Changes, Undone []change
	Tasks           []struct {
		Name  string
		Hosts map[string]outcome
	}
}

type result struct {
	Changed, Failed, Skipped bool
	Msg                      any
}

func playRound(t *testing.T, box *modgen.Sandbox, apply bool) *round {
	r := &round{box: box, run: map[string]result{}}
	snapshot := func() modgen.Snapshot {
		taken, err := box.Snapshot()
		check(t, err)
		return taken
	}
	read := func(name string) string {
		content, _ := os.ReadFile(box.Host.Path(box.Root() + out + "/" + name)) // a plan that fails isn't saved
		return string(content)
	}
	site := []string{"plan.yml", "-i", "localhost,", "-c", "local"}
	check(t, box.Command("rm", "-f", out+"/saved", out+"/json").Run())
	r.before = snapshot()
	var planErrors, printed string
	r.planCode, r.text, planErrors = goplay(t, box, "plan", append(site, "--detailed-exitcode", "--out", out+"/saved", "--json="+out+"/json", "--markdown="+out+"/md"))
	r.afterPlan = snapshot()
	r.shown, r.saved = r.text+planErrors+read("json")+read("md"), read("saved")
	if read("json") == "" { // the playbook doesn't load
		return r
	}
	check(t, json.Unmarshal([]byte(read("json")), &r.plan))

	r.applied = apply && r.saved != ""
	if r.applied {
		r.runCode, printed, r.runErrors = goplay(t, box, "apply", []string{out + "/saved"})
	} else {
		r.runCode, printed, r.runErrors = goplay(t, box, "run", site)
	}
	r.afterRun = snapshot()
	var run struct {
		Plays []struct {
			Tasks []struct {
				Task  struct{ Name string }
				Hosts map[string]result
			}
		}
	}
	if json.Unmarshal([]byte(printed), &run) == nil && len(run.Plays) > 0 {
		for _, task := range run.Plays[0].Tasks {
			r.run[task.Task.Name] = task.Hosts["localhost"]
		}
	}
	return r
}

func goplay(t *testing.T, box *modgen.Sandbox, verb string, args []string) (code int, stdout, stderr string) {
	command := box.Command(slices.Concat([]string{
		"env", "WORD=" + envWord, "ANSIBLE_STDOUT_CALLBACK=json", "GOPLAY_ANSIBLE_VERSION=" + dialect.Default,
		os.Getenv("GOPLAY"), verb, "--vault-password-file", "password", "-e", "extra_word=" + extraWord,
	}, args)...)
	var printed, complaints strings.Builder
	command.Stdout, command.Stderr = &printed, &complaints
	if err := command.Run(); command.ProcessState == nil {
		t.Fatal(err)
	}
	return command.ProcessState.ExitCode(), printed.String(), complaints.String()
}
