//go:build bench

package bench

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"goplay/internal/base/dialect"
)

// cost is what one run took, or the fastest of several.
type cost struct{ seconds, megabytes float64 }

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (w workload) writeTo(b *testing.B, dir string) {
	b.Helper()
	for name, text := range w {
		check(b, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
}

// timed runs a program once in dir, which is also its home.
func timed(b *testing.B, dir string, program ...string) cost {
	b.Helper()
	command := exec.CommandContext(b.Context(), program[0], program[1:]...)
	command.Dir, command.Env = dir, append(os.Environ(), "HOME="+dir, "ANSIBLE_PIPELINING=1", "LC_ALL=C.UTF-8", "GOPLAY_ANSIBLE_VERSION="+dialect.Default)
	began := time.Now()
	if output, err := command.CombinedOutput(); err != nil {
		b.Fatalf("%s: %v\n%s", program[0], err, output[max(0, len(output)-2000):])
	}
	b.ReportMetric(0, "ns/op")
	return cost{time.Since(began).Seconds(), float64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024}
}

func fastest(runs int, run func() cost) cost {
	best := run()
	for range runs - 1 {
		if next := run(); next.seconds < best.seconds {
			best = next
		}
	}
	return best
}

func goplayRun() []string { return []string{os.Getenv("GOPLAY"), "run"} }

// ansiblePlaybook is nil where Ansible is not installed.
func ansiblePlaybook() []string {
	if bin := filepath.SplitList(os.Getenv("GOPLAY_TEST_ANSIBLE")); len(bin) > 0 {
		return []string{filepath.Join(bin[0], "ansible-playbook")}
	}
	return nil
}

// play times site.yml on hosts.ini.
func play(b *testing.B, dir string, tool []string, arguments ...string) cost {
	b.Helper()
	return timed(b, dir, append(append(tool, "-f", "10", "-i", "hosts.ini", "site.yml"), arguments...)...)
}

func measure(b *testing.B, w workload, runs int, tool []string) cost {
	b.Helper()
	dir := b.TempDir()
	w.writeTo(b, dir)
	return fastest(runs, func() cost { return play(b, dir, tool) })
}

func goplay(b *testing.B, w workload) cost { return measure(b, w, 3, goplayRun()) }
