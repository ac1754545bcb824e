//go:build bench

package bench

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// cost is the best of some runs.
type cost struct{ seconds, megabytes float64 }

func measure(b *testing.B, w workload, runs int, program ...string) cost {
	b.Helper()
	dir := b.TempDir()
	for name, text := range w {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			b.Fatal(err)
		}
	}
	var best cost
	for run := range runs {
		command := exec.CommandContext(b.Context(), program[0], append(program[1:], "-f", "10", "-i", "hosts.ini", "site.yml")...)
		command.Dir, command.Env = dir, append(os.Environ(), "ANSIBLE_PIPELINING=1", "LC_ALL=C.UTF-8")
		began := time.Now()
		if output, err := command.CombinedOutput(); err != nil {
			b.Fatalf("%s: %v\n%s", program[0], err, output[max(0, len(output)-2000):])
		}
		if seconds := time.Since(began).Seconds(); run == 0 || seconds < best.seconds {
			best = cost{seconds, float64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024}
		}
	}
	b.ReportMetric(0, "ns/op")
	return best
}

func goplay(b *testing.B, w workload) cost { return measure(b, w, 3, os.Getenv("GOPLAY"), "run") }

func BenchmarkBesideAnsible(b *testing.B) {
	for name, w := range map[string]workload{"start": oneCommand(), "200 hosts": manyHosts(200), "200 includes": manyIncludes(200)} {
		b.Run(name, func(b *testing.B) {
			own := goplay(b, w)
			b.ReportMetric(own.seconds*1000, "ms")
			if bin := filepath.SplitList(os.Getenv("GOPLAY_TEST_ANSIBLE")); len(bin) > 0 {
				b.ReportMetric(measure(b, w, 1, filepath.Join(bin[0], "ansible-playbook")).seconds/own.seconds, "times-Ansible")
			}
		})
	}
}

// BenchmarkTenfold shows what ten times the work costs.
func BenchmarkTenfold(b *testing.B) {
	for name, sized := range map[string]func(int) workload{"hosts": manyHosts, "items": manyItems, "tasks": manyTasks, "includes": manyIncludes} {
		b.Run(name, func(b *testing.B) {
			small, large := goplay(b, sized(1000)), goplay(b, sized(10_000))
			b.ReportMetric(large.seconds/small.seconds, "times-time")
			b.ReportMetric(large.megabytes/small.megabytes, "times-memory")
			b.ReportMetric(large.seconds, "s")
			b.ReportMetric(large.megabytes, "MB")
		})
	}
}

func BenchmarkLarge(b *testing.B) {
	for name, w := range map[string]workload{"1000 hosts read 1000": everyPeer(1000), "inventory of 100000": bigInventory(100_000)} {
		b.Run(name, func(b *testing.B) {
			own := goplay(b, w)
			b.ReportMetric(own.seconds, "s")
			b.ReportMetric(own.megabytes, "MB")
		})
	}
}
