package host

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
)

func oldFile(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte("old"), 0o640); err != nil {
		t.Fatal(err)
	}
	return path
}

func wantOnly(t *testing.T, path string, contents ...string) {
	t.Helper()
	if content, err := os.ReadFile(path); err != nil || !slices.Contains(contents, string(content)) {
		t.Errorf("the file holds %.20q (%v)", content, err)
	}
	if entries, _ := os.ReadDir(filepath.Dir(path)); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestFailedWriteLeavesTheOldFile(t *testing.T) {
	var files localFiles
	path, broken := oldFile(t), errors.New("broken")
	if err := files.WriteFile(path, io.MultiReader(strings.NewReader("half"), iotest.ErrReader(broken)), WriteOptions{}); !errors.Is(err, broken) {
		t.Errorf("a broken stream gave %v", err)
	}
	if err := files.WriteFile(path, strings.NewReader("new"), WriteOptions{Prepare: func(string) error { return broken }}); !errors.Is(err, broken) {
		t.Errorf("a refusal gave %v", err)
	}
	wantOnly(t, path, "old")
}

func TestWriteRemovesWhatKilledWritesLeft(t *testing.T) {
	var files localFiles
	path := oldFile(t)
	var killed []*stagedFile
	for range 3 {
		staged, err := stageBeside(path)
		if err != nil {
			t.Fatal(err)
		}
		killed = append(killed, staged)
	}
	for _, staged := range killed { // all that the kernel does for a dead process
		_, _ = staged.writer.Close(), staged.lock.Close()
	}
	if err := files.WriteFile(path, strings.NewReader("new"), WriteOptions{}); err != nil {
		t.Fatal(err)
	}
	wantOnly(t, path, "new")
}

func TestSimultaneousWritesNeverMix(t *testing.T) {
	var files localFiles
	path := oldFile(t)
	var contents []string
	var writers sync.WaitGroup
	for _, letter := range "abcdefgh" {
		content := strings.Repeat(string(letter), 5000)
		contents = append(contents, content)
		writers.Go(func() {
			for range 50 {
				if err := files.WriteFile(path, iotest.HalfReader(strings.NewReader(content)), WriteOptions{}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	wantOnly(t, path, contents...)
}

// The temporary folder must take user attributes, as ext4, XFS, Btrfs, APFS and recent tmpfs do.
func TestReplacedFileKeepsModeAndAttributes(t *testing.T) {
	var files localFiles
	path := oldFile(t)
	if err := errors.Join(files.Chmod(path, 0o4751), files.SetXattr(path, "user.note", "kept"),
		files.WriteFile(path, strings.NewReader("new"), WriteOptions{})); err != nil {
		t.Fatal(err)
	}
	info, _ := files.Stat(path)
	attributes, _ := files.Xattrs(path)
	if info.Perm != 0o4751 || attributes["user.note"] != "kept" {
		t.Errorf("mode %o, attributes %v", info.Perm, attributes)
	}
}
