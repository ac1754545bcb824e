package upload

import (
	"bufio"
	"bytes"
	"io"
	"slices"
	"testing"
)

func TestManifestKeepsAnyNameAndLeavesTheContent(t *testing.T) {
	entries := []Entry{
		{Name: "a b\n\"c\\", Checksum: "da39", Perm: 0o4755, Size: 1 << 40, Sent: true},
		{Kind: Directory, Name: "caf\xe9 \u00a0\ufffd"},
		{Kind: Link, Name: "`", Target: " ../\r"},
	}
	const content = "\n \r\n\xff"
	for _, sent := range [][]Entry{entries, nil} {
		payload := bufio.NewReader(bytes.NewReader(append(Manifest(sent), content...)))
		got, err := ReadManifest(payload)
		rest, _ := io.ReadAll(payload)
		if err != nil || !slices.Equal(got, sent) || string(rest) != content {
			t.Errorf("got %+v and then %q: %v", got, rest, err)
		}
	}
}
