//go:build conform

package playgen

import (
	"bufio"
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
)

var (
	seeds = flag.Int("seeds", 1000, "how many playbooks to compare")
	keep  = flag.String("keep", "", "a folder that keeps the projects and Ansible's output between runs")
)

// reference is a real Ansible that stays loaded.
type reference struct {
	requests io.Writer
	replies  *bufio.Reader
}

func startReference(t *testing.T) *reference {
	bin := filepath.SplitList(os.Getenv("GOPLAY_TEST_ANSIBLE"))
	if len(bin) == 0 {
		t.Fatal("run this through `make conform-playbooks`")
	}
	command := exec.CommandContext(t.Context(), filepath.Join(bin[0], "python3"), "reference.py")
	command.Env = append(os.Environ(), "LC_ALL=C.UTF-8", "ANSIBLE_COLLECTIONS_SCAN_SYS_PATH=false")
	requests, err := command.StdinPipe()
	check(t, err)
	replies, err := command.StdoutPipe()
	check(t, err)
	check(t, command.Start())
	return &reference{requests, bufio.NewReader(replies)}
}

// run returns Ansible's output and exit code, from an earlier run of the same project if there was one.
func (r *reference) run(t *testing.T, dir string, args []string) string {
	saved := filepath.Join(dir, "reference")
	if text, err := os.ReadFile(saved); err == nil {
		return string(text)
	}
	check(t, json.NewEncoder(r.requests).Encode([]any{dir, args}))
	code, err := r.replies.ReadString('\n')
	check(t, err)
	output, err := os.ReadFile(filepath.Join(dir, "output"))
	check(t, err)
	text := string(output) + "exit " + code
	check(t, os.WriteFile(saved, []byte(text), 0o644))
	return text
}

func TestGeneratedPlaybooks(t *testing.T) {
	ansible, root := startReference(t), *keep
	if root == "" {
		root = t.TempDir()
	}
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			project := Generate(uint64(seed))
			digest := sha256.Sum256(fmt.Append(nil, project))
			dir := filepath.Join(root, fmt.Sprintf("%d-%x", seed, digest[:4]))
			for name, text := range project.Files {
				check(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
				check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
			}
			want := ansible.run(t, dir, project.Args)
			command := exec.CommandContext(t.Context(), os.Getenv("GOPLAY"), append([]string{"run", "--ansible-version", "2.17"}, project.Args...)...)
			command.Dir = dir
			output, _ := command.Output() // the exit code is compared
			got := fmt.Sprintf("%sexit %d\n", output, command.ProcessState.ExitCode())
			if delta := diff.Diff("ansible", byHost(want), "goplay", byHost(got)); delta != nil {
				t.Errorf("in %s, with %v:\n%s", dir, project.Args, delta)
			}
		})
	}
}

var (
	banner = regexp.MustCompile(`^(?:TASK|RUNNING HANDLER) \[(.*)\]`)
	status = regexp.MustCompile(`^(ok|changed|skipping|failed|fatal): \[(\w)\]`)
	ending = regexp.MustCompile(`^(\w +: ok=|exit )`)
)

// byHost lists each host's results in their order, with what they printed, and then the recap and the exit code.
func byHost(output string) []byte {
	var lines []string
	task, host, racy := "", "", false
	for line := range strings.Lines(output) {
		if match := banner.FindStringSubmatch(line); match != nil {
			task, racy = match[1], false
		} else if match := status.FindStringSubmatch(line); match != nil {
			host, racy = match[2], racy || match[1] == "failed"
			lines = append(lines, fmt.Sprintf("%s %s %s\n", host, task, match[1]))
		} else if strings.HasPrefix(line, `    "msg"`) {
			// Whether a host sees that another has just failed in the same task is a race in Ansible.
			if racy {
				line = line[:strings.LastIndexByte(line, ' ')] + "\n"
			}
			lines = append(lines, host+" "+task+line)
		} else if ending.MatchString(line) {
			lines = append(lines, "~ "+line)
		}
	}
	slices.SortStableFunc(lines, func(a, b string) int { return int(a[0]) - int(b[0]) })
	return []byte(strings.Join(lines, ""))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
