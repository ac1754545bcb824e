package vault

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
)

// editorGrace is how long an editor has to save and exit once it is told to stop.
const editorGrace = 3 * time.Second

// Edit lets the user change a vault in an editor.
type Edit struct {
	Path      string
	Editor    []string // the command, to which the file's name is added
	Plaintext []byte
	Secret    Secret
	Salt      string
	// Always saves even if nothing was changed: the file is new, or gets another secret.
	Always bool
}

// Run opens the editor and saves the result. If that can't be done safely, the file stays as it was, and the edited
// text is kept, encrypted, in a file that the error names.
func (e Edit) Run(ctx context.Context) error {
	before, _ := os.ReadFile(e.Path) // a new file has nothing
	edited, failure := e.runEditor(ctx)
	if edited == nil || bytes.Equal(edited, e.Plaintext) && (failure != nil || !e.Always) {
		return failure
	}
	sealed, err := Encrypt(edited, e.Secret, e.Salt)
	if err != nil {
		return err
	}
	if now, _ := os.ReadFile(e.Path); failure == nil && !bytes.Equal(now, before) {
		failure = fmt.Errorf("something else changed %s while it was being edited", e.Path)
	}
	if failure == nil {
		if failure = WriteAll(Rewrite{Path: e.Path, Content: sealed, KeepMode: true}); failure == nil {
			return nil
		}
	}
	for _, dir := range []string{filepath.Dir(e.Path), os.TempDir()} {
		// The leading dot keeps it from being loaded as variables or as an inventory.
		if file, err := os.CreateTemp(dir, "."+filepath.Base(e.Path)+".unsaved-*"); err == nil {
			if _, err = file.Write(sealed); errors.Join(err, file.Close()) == nil {
				return fmt.Errorf("%w. Your edit was not applied; it is encrypted in %s", failure, file.Name())
			}
		}
	}
	return failure
}

// runEditor returns what the editor left, even if it failed.
func (e Edit) runEditor(ctx context.Context) ([]byte, error) {
	dir, err := os.MkdirTemp("", "goplay-vault-") // private, and also holds the editor's swap files
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, filepath.Base(e.Path))
	if err := os.WriteFile(path, e.Plaintext, 0o600); err != nil {
		return nil, err
	}
	defer wipe(path)
	editor := exec.CommandContext(ctx, e.Editor[0], append(e.Editor[1:], path)...)
	editor.Stdin, editor.Stdout, editor.Stderr = os.Stdin, os.Stdout, os.Stderr
	editor.Cancel, editor.WaitDelay = func() error { return editor.Process.Signal(syscall.SIGTERM) }, editorGrace
	failure := editor.Run()
	if failure != nil {
		failure = fmt.Errorf("Unable to execute the command %q: %w", e.Editor[0], failure)
	}
	edited, err := os.ReadFile(path)
	return edited, errors.Join(failure, err)
}

// wipe overwrites a file before it is removed.
func wipe(path string) {
	file, err := os.OpenFile(path, os.O_WRONLY|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return
	}
	defer file.Close()
	overwrite(file)
}
