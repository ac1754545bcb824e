// Package input reads what the user names, and refuses what has no end before it fills the memory.
package input

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
)

// A file on disk says how large it is. A pipe, a device or a program has to be read to find out.
const (
	maxFile   = 2 << 30
	maxStream = 256 << 20
)

// ErrTooLarge is input beyond the limits.
var ErrTooLarge = fmt.Errorf("it is past the limit of %d GiB for a file, or %d MiB for a pipe, a device or a program's output",
	maxFile>>30, maxStream>>20)

// ReadFile is os.ReadFile within the limits.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return Read(file)
}

// Read reads the rest of an open file, such as standard input.
func Read(file *os.File) ([]byte, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > maxFile {
		return nil, &os.PathError{Op: "read", Path: file.Name(), Err: ErrTooLarge}
	}
	content, err := readUpTo(file, max(info.Size(), maxStream))
	if errors.Is(err, ErrTooLarge) {
		err = &os.PathError{Op: "read", Path: file.Name(), Err: err}
	}
	return content, err
}

func readUpTo(source io.Reader, limit int64) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(source, limit+1))
	if int64(len(content)) > limit {
		return nil, ErrTooLarge
	}
	return content, err
}

// Output runs a program, and returns its standard output. One that writes too much is killed.
func Output(command *exec.Cmd) ([]byte, error) {
	stdout, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return nil, err
	}
	content, err := readUpTo(stdout, maxStream)
	if err != nil {
		// Closing the pipe ends the program's children too, at their next write.
		_, _ = stdout.Close(), command.Process.Kill()
		_ = command.Wait()
		return nil, err
	}
	return content, command.Wait()
}
