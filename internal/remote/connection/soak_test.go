//go:build e2e

package connection

import (
	"bytes"
	"context"
	"crypto/sha256"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"goplay/internal/testkit/testhost"
)

var (
	soakRuns = flag.Int("soak.runs", 6, "how many runs the soak disturbs")
	soakSeed = flag.Uint64("soak.seed", 1, "the seed of the soak's faults")
)

// Each run writes files of its own version, and logs each command that it starts. The slow one also logs its end.
const soakPlaybook = `
- hosts: all
  gather_facts: false
  become: true
  remote_user: admin
  tasks:
    - shell: echo {{ run }}-first >>/var/log/soak
    - copy: {src: "large{{ run | int % 2 }}", dest: /srv/soak/large}
    - shell: echo {{ run }}-slow >>/var/log/soak; sleep 0.05; echo printed; echo {{ run }}-ended >>/var/log/soak
    - copy: {src: "small{{ run | int % 2 }}", dest: /srv/soak/small}
    - shell: echo {{ run }}-app >>/var/log/soak
      become_user: app
    - shell: echo {{ run }}-last >>/var/log/soak
`

// A fault is a script for one host, or "" for killing goplay.
var soakFaults = []struct {
	name, script string
	// killsAgent excuses a command that didn't reach its end.
	killsAgent bool
}{
	{"goplay killed", "", false},
	{"agent killed", "pkill -9 goplay-agent", true},
	{"connection killed", "pkill -9 -f '^sshd: admin'", false},
	{"sshd restarted", "pkill -f '^sshd: admin'; kill -HUP $(cat /run/sshd.pid)", false},
	{"host silent", "pkill -STOP -f '^sshd: admin'", false},
	{"disk full", "cat /dev/zero >/srv/soak/filler", false},
	{"cache cut short", "pkill -9 goplay-agent; sleep 0.02; truncate -c -s 1M /root/.goplay/goplay-agent-*", true},
	{"cache emptied", "rm -f /root/.goplay/goplay-agent-* /var/tmp/goplay-app/goplay-agent-*", false},
}

type soak struct {
	*testing.T
	folder   string
	network  *testhost.Network
	hosts    []*testhost.Host
	versions map[string][]string // each file's two checksums
}

func newSoak(t *testing.T) *soak {
	s := &soak{T: t, folder: t.TempDir(), versions: map[string][]string{}}
	var err error
	s.network, err = testhost.NewNetwork(s.folder, filepath.Join(s.folder, "hosts.ini"))
	s.check(err)
	t.Cleanup(s.network.Close)
	for _, name := range []string{"h1", "h2", "h3"} {
		host, err := s.network.Start(name, testhost.Options{})
		s.check(err)
		s.hosts = append(s.hosts, host)
		s.on(host, "mkdir /srv/soak && mount -t tmpfs -o size=16m tmpfs /srv/soak && install -m 666 /dev/null /var/log/soak")
	}
	for name, size := range map[string]int{"large": 6 << 20, "small": 20 << 10} {
		for version := range 2 {
			content := bytes.Repeat([]byte{byte('a' + version)}, size)
			s.check(os.WriteFile(filepath.Join(s.folder, fmt.Sprint(name, version)), content, 0o600))
			s.versions[name] = append(s.versions[name], fmt.Sprintf("%x", sha256.Sum256(content)))
		}
	}
	s.check(os.WriteFile(filepath.Join(s.folder, "site.yml"), []byte(soakPlaybook), 0o600))
	return s
}

func (s *soak) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *soak) on(host *testhost.Host, script string) string {
	s.Helper()
	output, err := host.Command("sh", "-c", script).CombinedOutput()
	if err != nil {
		s.Fatalf("%s: %s: %v: %s", host.Name, script, err, output)
	}
	return strings.TrimSpace(string(output))
}

// run runs the playbook, with disturb called while it does, and returns the exit code and the output.
func (s *soak) run(number int, timeout string, disturb func(*os.Process)) (int, string) {
	ctx, cancel := context.WithTimeout(s.Context(), time.Minute)
	defer cancel()
	goplay := exec.CommandContext(ctx, os.Getenv("GOPLAY"), "run", "-i", "hosts.ini", "-T", timeout,
		"--ssh-common-args", "-o ServerAliveCountMax=2 -o ServerAliveInterval="+timeout, "-e", fmt.Sprint("run=", number), "site.yml")
	var output bytes.Buffer
	goplay.Dir, goplay.Stdout, goplay.Stderr, goplay.Env = s.folder, &output, &output, []string{"HOME=" + s.folder}
	s.check(goplay.Start())
	disturb(goplay.Process)
	_ = goplay.Wait()
	code := goplay.ProcessState.ExitCode()
	if ctx.Err() != nil || !slices.Contains([]int{-1, 0, 2, 4}, code) || strings.Contains(output.String(), "goroutine ") {
		s.Fatalf("run %d hung or crashed, with exit code %d:\n%s", number, code, &output)
	}
	return code, output.String()
}

// inspect lifts the faults, and checks what must hold after any run.
func (s *soak) inspect(host *testhost.Host, what string) {
	const script = `pkill -CONT sshd; rm -f /srv/soak/filler
		for i in $(seq 200); do left=$(ps -eo stat=,comm= | grep -v ^Z | grep -E 'goplay|sudo|gzip|head') || break; sleep 0.05; done
		echo "$left"; sort /var/log/soak | uniq -d; sha256sum /srv/soak/large /srv/soak/small`
	for line := range strings.Lines(s.on(host, script)) {
		sum, path, _ := strings.Cut(strings.TrimSpace(line), "  ")
		if !slices.Contains(s.versions[filepath.Base(path)], sum) {
			s.Fatalf("%s, %s has a torn file, a repeated task or a leftover process: %s", what, host.Name, line)
		}
	}
}

func (s *soak) converge(number int) time.Duration {
	began := time.Now()
	if code, output := s.run(number, "30", func(*os.Process) {}); code != 0 {
		s.Fatalf("a clean run gave exit code %d:\n%s", code, output)
	}
	took := time.Since(began)
	want := fmt.Sprintf("%s  large\n%s  small\n5", s.versions["large"][number%2], s.versions["small"][number%2])
	for _, host := range s.hosts {
		s.inspect(host, "after a clean run")
		script := fmt.Sprintf("cd /srv/soak; sha256sum $(ls -A); find /root /tmp /var/tmp -type f -path '*goplay*' ! -name 'goplay-agent-*'; grep -c ^%d- /var/log/soak", number)
		if got := s.on(host, script); got != want {
			s.Fatalf("a clean run left on %s:\n%s\nwant:\n%s", host.Name, got, want)
		}
	}
	return took
}

func TestHostsSurviveASoak(t *testing.T) {
	s, random := newSoak(t), rand.New(rand.NewPCG(*soakSeed, 0))
	s.converge(0)
	usual := s.converge(1)
	injected, hit := map[string]int{}, map[string]int{}
	for number := 2; number < 2+*soakRuns; number++ {
		fault, victim := soakFaults[random.IntN(len(soakFaults))], s.hosts[random.IntN(len(s.hosts))]
		moment := time.Duration(random.Float64() * float64(usual))
		code, _ := s.run(number, "2", func(goplay *os.Process) {
			if time.Sleep(moment); fault.script == "" {
				_ = goplay.Kill() // it may have ended
			} else {
				_ = victim.Command("sh", "-c", fault.script).Run() // there may be nothing to hit yet
			}
		})
		t.Logf("run %d: %s at %s, exit code %d", number-1, fault.name, moment.Round(time.Millisecond), code)
		injected[fault.name]++
		if code != 0 {
			hit[fault.name]++
		}
		for _, host := range s.hosts {
			s.inspect(host, fmt.Sprintf("after run %d (%s at %s)", number, fault.name, moment))
			slow := s.on(host, fmt.Sprintf("grep -E '^%d-(slow|ended)$' /var/log/soak | wc -l", number))
			if slow == "1" && (!fault.killsAgent || host != victim) {
				t.Fatalf("after run %d (%s at %s), %s has a command that began and didn't end", number, fault.name, moment, host.Name)
			}
		}
	}
	// What a killed agent left is removed when its file is next written, which takes both versions to be sure of.
	s.run(2+*soakRuns, "30", func(*os.Process) {})
	s.converge(3 + *soakRuns)
	for _, fault := range soakFaults {
		t.Logf("%-18s injected %3d times, cut %3d runs short", fault.name, injected[fault.name], hit[fault.name])
	}
}
