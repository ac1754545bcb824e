//go:build bench && linux

package bench

import (
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"goplay/internal/testkit/testhost"
)

// fleet is throwaway hosts, and a folder that holds a workload and their hosts.ini. Only the goroutine that made it can
// reach them, so these benchmarks have no parts.
type fleet struct {
	*testing.B
	dir   string
	first *testhost.Host
}

func newFleet(b *testing.B, size int, options testhost.Options, w workload) fleet {
	if os.Geteuid() != 0 {
		b.Skip("hosts need root")
	}
	f := fleet{B: b, dir: b.TempDir()}
	w.writeTo(b, f.dir)
	network, err := testhost.NewNetwork(f.dir, filepath.Join(f.dir, "hosts.ini"))
	check(b, err)
	b.Cleanup(network.Close)
	b.Setenv("ANSIBLE_SSH_CONTROL_PATH_DIR", network.ControlPathDir())
	for number := range size {
		_, err := network.Start(fmt.Sprint("h", number+1), options)
		check(b, err)
	}
	f.first = network.Host("h1")
	return f
}

func (f fleet) play(tool []string, arguments ...string) cost {
	return play(f.B, f.dir, tool, arguments...)
}

func (f fleet) onFirst(script string) {
	if output, err := f.first.Command("sh", "-ec", script).CombinedOutput(); err != nil {
		f.Fatalf("%s: %v\n%s", script, err, output)
	}
}

// BenchmarkTenHosts configures fresh hosts, and then finds nothing to change. Each tool sets up a service of its own.
func BenchmarkTenHosts(b *testing.B) {
	f := newFleet(b, 10, testhost.Options{}, webService())
	first := f.play(goplayRun(), "-e", "service=own")
	again := fastest(3, func() cost { return f.play(goplayRun(), "-e", "service=own") })
	b.ReportMetric(first.seconds, "s-first")
	b.ReportMetric(again.seconds, "s-again")
	if peer := ansiblePlaybook(); peer != nil {
		b.ReportMetric(f.play(peer, "-e", "service=peer").seconds/first.seconds, "times-Ansible-first")
		b.ReportMetric(f.play(peer, "-e", "service=peer").seconds/again.seconds, "times-Ansible-again")
	}
}

// BenchmarkCrowd runs on 200 fresh hosts at once, and weighs an agent that has then been idle.
func BenchmarkCrowd(b *testing.B) {
	w := webService()
	w["idle.yml"] = `- hosts: h1
  remote_user: admin
  become: true
  tasks:
    - pause: {seconds: 2}
    - raw: awk '/VmRSS/ {print $2}' /proc/$(pgrep goplay-agent)/status
      register: agent
    - copy: {content: "{{ agent.stdout | int }}", dest: "{{ playbook_dir }}/kilobytes"}
      delegate_to: localhost
      become: false
`
	f := newFleet(b, 200, testhost.Options{}, w)
	first := f.play(goplayRun(), "-f", "200", "-e", "service=own")
	b.ReportMetric(first.seconds, "s-first")
	b.ReportMetric(first.megabytes, "MB")
	b.ReportMetric(f.play(goplayRun(), "-f", "200", "-e", "service=own").seconds, "s-again")
	timed(b, f.dir, append(goplayRun(), "-i", "hosts.ini", "idle.yml")...)
	text, err := os.ReadFile(filepath.Join(f.dir, "kilobytes"))
	check(b, err)
	kilobytes, err := strconv.ParseFloat(string(text), 64)
	check(b, err)
	b.ReportMetric(kilobytes/1024, "MB-idle-agent")
}

func writeRandom(b *testing.B, path string, size int64) {
	check(b, os.MkdirAll(filepath.Dir(path), 0o755))
	file, err := os.Create(path)
	check(b, err)
	_, err = io.CopyN(file, rand.Reader, size)
	check(b, err)
	check(b, file.Close())
}

// besidePeer copies `source` to an empty folder with goplay and with another program.
func (f fleet) besidePeer(peer ...string) {
	afresh := func(run func() cost) cost {
		return fastest(3, func() cost { f.onFirst("rm -rf /srv/source"); return run() })
	}
	theirs := afresh(func() cost { return timed(f.B, f.dir, append(peer, "source", "h1:/srv/")...) })
	own := afresh(func() cost { return f.play(goplayRun()) })
	f.ReportMetric(own.seconds, "s")
	f.ReportMetric(own.megabytes, "MB")
	f.ReportMetric(own.seconds/theirs.seconds, "of-"+peer[0])
	f.ReportMetric(fastest(3, func() cost { return f.play(goplayRun()) }).seconds, "s-again")
}

func BenchmarkLargeFile(b *testing.B) {
	f := newFleet(b, 1, testhost.Options{}, oneCopy())
	writeRandom(b, filepath.Join(f.dir, "source"), 1<<30)
	f.besidePeer("scp")
}

func BenchmarkManyFiles(b *testing.B) {
	f := newFleet(b, 1, testhost.Options{Packages: []string{"rsync"}}, oneCopy())
	for i := range 10_000 {
		writeRandom(b, filepath.Join(f.dir, "source", fmt.Sprint(i/100), fmt.Sprint(i)), 4<<10)
	}
	f.besidePeer("rsync", "--archive")
}

// BenchmarkPlan plans 1,000 new files over SSH, beside --check and beside ten times as many.
func BenchmarkPlan(b *testing.B) {
	f := newFleet(b, 1, testhost.Options{}, workload{"site.yml": `- hosts: all
  gather_facts: false
  tasks:
    - copy: {content: "{{ item }}", dest: "/srv/file{{ item }}"}
      loop: "{{ range(files | int) | list }}"
`})
	plan := []string{os.Getenv("GOPLAY"), "plan"}
	checked := fastest(3, func() cost { return f.play(goplayRun(), "--check", "-e", "files=1000") })
	small := fastest(3, func() cost { return f.play(plan, "-e", "files=1000") })
	large := fastest(3, func() cost { return f.play(plan, "-e", "files=10000") })
	b.ReportMetric(small.seconds, "s")
	b.ReportMetric(small.seconds/checked.seconds, "times-check")
	b.ReportMetric(large.seconds/small.seconds, "times-for-tenfold")
}
