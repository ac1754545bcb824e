package settings

import (
	"path/filepath"
	"strings"

	"goplay/internal/py/pypath"
)

func (from source) resolvePath(path string) string {
	if strings.Contains(path, "{{CWD}}") {
		path = strings.ReplaceAll(path, "{{CWD}}", AbsolutePath("."))
	}
	path = pypath.Expand(pypath.Local, path)
	if from.pos.Known() && !filepath.IsAbs(path) {
		return filepath.Join(filepath.Dir(from.pos.File), path)
	}
	return pypath.Abs(path)
}

// AbsolutePath expands ~ and $VARIABLES in a path that the user gave, and makes it absolute. Links stay as they are.
func AbsolutePath(path string) string { return pypath.Abs(pypath.Expand(pypath.Local, path)) }
