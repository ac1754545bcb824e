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
