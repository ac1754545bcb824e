package installation

import (
	"io"
	"os"
	"strings"
)

// headSize is more than any wrapper or settings file that is read here needs.
const headSize = 16 << 10

// head returns the start of a regular file, or "" if there is none to read.
func head(path string) string {
	if !isFile(path) {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, headSize)) // what was read before an error is still its start
	return string(text)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func isProgram(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

// namesIn lists the names in a folder that start with prefix, sorted.
func namesIn(folder, prefix string) []string {
	entries, _ := os.ReadDir(folder) // a folder that can't be read holds nothing for Python either
	var names []string
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) {
			names = append(names, entry.Name())
		}
	}
	return names
}
