package system

import (
	"errors"
	"io/fs"
	"strings"

	"goplay/internal/py/oserror"
	"goplay/internal/py/pypath"
	"goplay/internal/sdk/host"
	"goplay/modules/internal/hostfs"
)

// readIfExists reads a configuration file, and takes a missing one for empty.
func readIfExists(h host.Host, file string) (string, error) {
	content, err := h.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", errors.New(oserror.Describe(err))
	}
	return string(content), nil
}

// readIfFile takes whatever is no ordinary file for an empty one. Writing it is what fails.
func readIfFile(h host.Host, file string) (string, error) {
	if !hostfs.IsFile(h, file) {
		return "", nil
	}
	return readIfExists(h, file)
}

// writeThrough replaces a configuration file, or the file that it links to. Containers have some of these files
// mounted over, and such a file can only be written in place.
func writeThrough(h host.Host, file, content string) error {
	if err := h.WriteFile(pypath.Real(h, file), strings.NewReader(content), host.WriteOptions{Unsafe: true}); err != nil {
		return errors.New(oserror.Describe(err))
	}
	return nil
}

// endLine adds the line break that a file's last line may lack.
func endLine(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}

// withAssignment replaces each line that sets the variable, or else adds one.
func withAssignment(text, name, setting string) string {
	var edited strings.Builder
	found := false
	for line := range strings.Lines(endLine(text)) {
		if key, _, assigns := strings.Cut(line, "="); assigns && strings.TrimSpace(key) == name {
			line, found = name+"="+setting+"\n", true
		}
		edited.WriteString(line)
	}
	if !found {
		edited.WriteString(name + "=" + setting + "\n")
	}
	return edited.String()
}

// assign sets a variable in a file of NAME=value lines.
func assign(h host.Host, file, name, setting string) error {
	text, err := readIfExists(h, file)
	if err != nil {
		return err
	}
	return writeThrough(h, file, withAssignment(text, name, setting))
}
