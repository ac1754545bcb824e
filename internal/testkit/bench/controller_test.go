//go:build bench

package bench

import "testing"

func BenchmarkBesideAnsible(b *testing.B) {
	for name, w := range map[string]workload{"start": oneCommand(), "200 hosts": manyHosts(200), "200 includes": manyIncludes(200)} {
		b.Run(name, func(b *testing.B) {
			own := goplay(b, w)
			b.ReportMetric(own.seconds*1000, "ms")
			if peer := ansiblePlaybook(); peer != nil {
				b.ReportMetric(measure(b, w, 1, peer).seconds/own.seconds, "times-Ansible")
			}
		})
	}
}

// BenchmarkTenfold shows what ten times the work costs.
func BenchmarkTenfold(b *testing.B) {
	for name, sized := range map[string]func(int) workload{
		"hosts": manyHosts, "items": manyItems, "tasks": manyTasks, "includes": manyIncludes,
		"batches": oneByOne, "group_by": manyGroupings, "free failures": freeFailures, "handlers": manyHandlers, "names": manyNames,
	} {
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

// BenchmarkLongOutput weighs the controller, since each line of `stdout_lines` costs more than its text.
func BenchmarkLongOutput(b *testing.B) {
	for name, command := range map[string]string{"lines of 76": "base64 /dev/zero", "lines of 7": "seq 9000000"} {
		b.Run(name, func(b *testing.B) { b.ReportMetric(goplay(b, longOutput(command)).megabytes, "MB") })
	}
}
