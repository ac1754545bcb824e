//go:build bench

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"goplay/internal/remote/agentbin"
)

// BenchmarkAgentSize reports what `make build` has left of each part of the agent.
func BenchmarkAgentSize(b *testing.B) {
	const built, packed = "../../../bin/agents/", "../../remote/agentbin/packed/"
	for _, part := range []string{"core", "extended", "databases"} {
		b.Run(part, func(b *testing.B) {
			program, err := os.Stat(built + "amd64-" + part)
			check(b, err)
			b.ReportMetric(float64(program.Size())/1e6, "MB")
			for _, form := range []string{agentbin.GzipExtension, agentbin.XZExtension} {
				files, _ := filepath.Glob(fmt.Sprintf("%samd64-*-%d%s", packed, program.Size(), form))
				if len(files) != 1 {
					b.Fatalf("run `make build`: %s has these %s files: %v", part, form, files)
				}
				compressed, err := os.Stat(files[0])
				check(b, err)
				b.ReportMetric(float64(compressed.Size())/1e6, "MB"+form)
			}
		})
	}
}
