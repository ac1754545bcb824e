package journal

import (
	"strings"
	"testing"

	"goplay/internal/testkit/fuzzing"
)

// FuzzRead holds a journal that opens to going on at the start of a line.
func FuzzRead(f *testing.F) {
	content := string(readFirst(f))
	header, records, _ := strings.Cut(content, "\n")
	seeds := []string{content}
	for record := range strings.Lines(records) {
		seeds = append(seeds, header+"\n"+record)
	}
	fuzzing.Run(f, seeds, func(t *testing.T, content string) {
		past, err := read("fuzzed", strings.NewReader(content))
		if err != nil {
			return
		}
		if past.length > int64(len(content)) || content[past.length-1] != '\n' {
			t.Errorf("it would go on at byte %d, which starts no line", past.length)
		}
		past.openQuestions()
		_, _ = openBodies(past) // it may fail, but not panic
	})
}
