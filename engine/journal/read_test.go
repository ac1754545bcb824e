package journal

import (
	"bytes"
	"maps"
	"os"
	"slices"
	"testing"
)

// firstJournal was written by the first release of the format, and never changes. The case resume/first_format goes
// on from it.
const firstJournal = "testdata/first/journal"

func readFirst(t testing.TB) []byte {
	content, err := os.ReadFile(firstJournal)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// openBodies decodes all that a replay would.
func openBodies(past *history) (opened int, err error) {
	for _, e := range past.ordered {
		for _, o := range append(slices.Collect(maps.Values(e.items)), e.last) {
			if o == nil || o.isEmpty() {
				continue
			}
			var kept details
			d := decoder{missing: withheld}
			d.err = (*sealer)(nil).unpack(o.body, &kept)
			result := d.result(kept.Result)
			if d.err != nil {
				return opened, d.err
			}
			separate(result, withheld)
			result.Status()
			callsDigest(result)
			opened++
		}
	}
	return opened, nil
}

func TestAJournalOpensWhereverItIsCut(t *testing.T) {
	content := readFirst(t)
	headerEnd := bytes.IndexByte(content, '\n') + 1
	for length := headerEnd; length <= len(content); length += 37 {
		past, err := read(firstJournal, bytes.NewReader(content[:length]))
		if err == nil {
			_, err = openBodies(past)
		}
		if whole := bytes.LastIndexByte(content[:length], '\n') + 1; err != nil || past.length != int64(whole) {
			t.Fatalf("cut at %d: %v", length, err)
		}
	}
}

func TestTheFirstJournalOpens(t *testing.T) {
	past, err := read(firstJournal, bytes.NewReader(readFirst(t)))
	if err != nil {
		t.Fatal(err)
	}
	if opened, err := openBodies(past); err != nil || opened == 0 {
		t.Fatalf("%d bodies opened: %v", opened, err)
	}
	questions := past.openQuestions()
	if len(past.sittings) != 2 || len(questions) != 1 || questions[0].Title != "Migrate" {
		t.Errorf("got %d sittings, and these unanswered: %v", len(past.sittings), questions)
	}
}

func FuzzRead(f *testing.F) {
	content := readFirst(f)
	f.Add(content)
	lines := bytes.SplitAfter(content, []byte("\n"))
	for _, line := range lines[1:] {
		f.Add(slices.Concat(lines[0], line))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		past, err := read("fuzzed", bytes.NewReader(content))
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
