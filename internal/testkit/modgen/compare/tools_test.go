//go:build conform

package compare

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"goplay/internal/testkit/modgen"
	"goplay/internal/testkit/testhost"
)

// tool runs the playbook in a sandbox, and returns the registered result.
type tool func(box *modgen.Sandbox, call modgen.Call, check bool) map[string]any

// step is one run of a call.
type step struct {
	Result map[string]any
	Left   modgen.Snapshot
}

var stepNames = [...]string{"check", "first", "second"}

// outcome has a step for each of stepNames.
type outcome [len(stepNames)]step

// bench is a test host with both tools on it.
type bench struct {
	t               *testing.T
	box             *modgen.Sandbox
	ansible, goplay tool
}

func newBench(t *testing.T, live bool) *bench {
	bin := filepath.SplitList(os.Getenv("GOPLAY_TEST_ANSIBLE"))
	if len(bin) == 0 {
		t.Fatal("run this through `make conform-calls`")
	}
	libraries := findLibraries(t, filepath.Dir(bin[0]))
	shared := append(slices.Clone(libraries), os.Getenv("GOPLAY"))
	tested := []string{os.Getenv("GOPLAY"), "run", "--ansible-version", "2.17"}
	if *whole {
		shared = append([]string{filepath.Dir(bin[0])}, shared...)
		tested = []string{filepath.Join(bin[0], "ansible-playbook")}
	}
	network, err := testhost.NewNetwork(t.TempDir(), filepath.Join(t.TempDir(), "hosts.ini"))
	check(t, err)
	t.Cleanup(network.Close)
	options := modgen.HostOptions(shared...)
	options.Systemd = live // it would spend its time on watching the sandbox's mounts
	host, err := network.Start("h1", options)
	check(t, err)
	listener, err := net.Listen("tcp", modgen.WebAddress)
	check(t, err)
	t.Cleanup(func() { listener.Close() })
	go http.Serve(listener, modgen.Web()) //nolint:errcheck // it ends with the listener
	return &bench{t: t, box: &modgen.Sandbox{Host: host, Shared: shared}, ansible: startAnsible(t, host, libraries), goplay: playbookTool(t, tested)}
}

// findLibraries returns the Python packages that Ansible needs. The host's own Python runs them, since it has python3-apt.
func findLibraries(t *testing.T, installation string) (folders []string) {
	for _, name := range []string{"ansible", "ansible_collections", "jinja2", "markupsafe", "yaml"} {
		found, _ := filepath.Glob(filepath.Join(installation, "lib/python*/site-packages", name))
		if found == nil {
			t.Fatalf("%s has no Python package %s", installation, name)
		}
		folder, err := filepath.EvalSymlinks(found[0])
		check(t, err)
		folders = append(folders, folder)
	}
	return folders
}

//go:embed reference.py
var referenceSource string

// A sandbox shares /dev/shm with its host, and a snapshot leaves it out.
const startReference = `
source=$1 && shift
mkdir /dev/shm/lib && ln -s "$@" /dev/shm/lib
export PYTHONPATH=/dev/shm/lib PYTHONPYCACHEPREFIX=/dev/shm/compiled
export ANSIBLE_LOCAL_TEMP=/dev/shm ANSIBLE_PIPELINING=true
exec /usr/bin/python3 -c "$source"
`

func startAnsible(t *testing.T, host *testhost.Host, libraries []string) tool {
	cmd := host.Command(append([]string{"sh", "-ec", startReference, "sh", referenceSource}, libraries...)...)
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	check(t, err)
	cmd.Stderr = log
	requests, err := cmd.StdinPipe()
	check(t, err)
	output, err := cmd.StdoutPipe()
	check(t, err)
	replies := json.NewDecoder(output)
	// With every outcome kept from an earlier run, it is never needed.
	start := sync.OnceFunc(func() {
		check(t, cmd.Start())
		t.Cleanup(func() {
			check(t, errors.Join(requests.Close(), cmd.Wait(), log.Close()))
		})
	})
	return func(box *modgen.Sandbox, call modgen.Call, checkMode bool) (result map[string]any) {
		start()
		request := map[string]any{"root": box.Root(), "user": call.User, "playbook": modgen.Playbook, "check": checkMode}
		check(t, json.NewEncoder(requests).Encode(request))
		if err := replies.Decode(&result); err != nil {
			said, _ := os.ReadFile(log.Name())
			t.Fatalf("Ansible gave no result for %s: %v\n%s", show(call.Args), err, said)
		}
		return result
	}
}

var printedResult = regexp.MustCompile(`"result:([\w+/=]+)"`)

func playbookTool(t *testing.T, program []string) tool {
	return func(box *modgen.Sandbox, _ modgen.Call, checkMode bool) (result map[string]any) {
		args := slices.Concat([]string{"timeout", "60"}, program, []string{"-i", "localhost,", "-c", "local", "-e", "ansible_python_interpreter=/usr/bin/python3", modgen.Playbook})
		if checkMode {
			args = append(args, "--check", "--diff")
		}
		output, _ := box.Command(args...).CombinedOutput() // without a result, the output is the message
		match := printedResult.FindSubmatch(output)
		if match == nil {
			return map[string]any{"not_loaded": true, "msg": string(output)}
		}
		text, err := base64.StdEncoding.DecodeString(string(match[1]))
		check(t, err)
		check(t, json.Unmarshal(text, &result))
		return result
	}
}

func (b *bench) run(run tool, call modgen.Call) (steps outcome, err error) {
	if err := b.box.Start(call); err != nil {
		return steps, err
	}
	for i := range steps {
		steps[i].Result = run(b.box, call, stepNames[i] == "check")
		steps[i].Left, err = b.box.Snapshot()
		check(b.t, err)
	}
	return steps, nil
}

// reference returns Ansible's outcome, from an earlier run of the same call if one was kept.
func (b *bench) reference(call modgen.Call) (steps outcome, err error) {
	if *keep == "" {
		return b.run(b.ansible, call)
	}
	kept := filepath.Join(*keep, fmt.Sprintf("%s-%x.json", call.Module, sha256.Sum256([]byte(show(call)))))
	if text, err := os.ReadFile(kept); err == nil {
		return steps, json.Unmarshal(text, &steps)
	}
	if steps, err = b.run(b.ansible, call); err != nil {
		return steps, err
	}
	check(b.t, os.MkdirAll(*keep, 0o755))
	check(b.t, os.WriteFile(kept, []byte(show(steps)), 0o644))
	return steps, nil
}

func show(v any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		panic(err)
	}
	return strings.TrimSpace(text.String())
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
