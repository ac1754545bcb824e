package packages

import (
	"context"
	"slices"
	"strings"

	"goplay/internal/py/pypath"
	"goplay/internal/py/shlex"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/hostfs"
)

// sourceLine is a line of a one-line-style sources file. A line that isn't valid is kept for its text.
type sourceLine struct {
	source, comment string
	valid, enabled  bool
}

func parseSourceLine(text string) sourceLine {
	text, disabled := strings.CutPrefix(strings.TrimSpace(text), "#")
	line := sourceLine{source: text, enabled: !disabled}
	if i := strings.IndexByte(text, '#'); i > 0 {
		line.source, line.comment = text[:i], strings.TrimSpace(text[i+1:])
	}
	line.source = strings.TrimSpace(line.source)
	if words := strings.Fields(line.source); len(words) > 0 && (words[0] == "deb" || words[0] == "deb-src") {
		line.source, line.valid = strings.Join(words, " "), true
	}
	return line
}

func (l sourceLine) String() string {
	text := l.source
	if !l.enabled {
		text = "# " + text
	}
	if l.comment != "" {
		text += " # " + l.comment
	}
	return text + "\n"
}

// sourceFile is a sources file, as it was found and as it should be.
type sourceFile struct {
	path     string
	existed  bool
	original string
	lines    []sourceLine
	extended bool
}

func (f *sourceFile) text() string {
	var text strings.Builder
	for _, line := range f.lines {
		text.WriteString(line.String())
	}
	return text.String()
}

// aptSources are all of a host's one-line-style sources.
type aptSources struct {
	folder string
	files  []*sourceFile
}

func loadAptSources(ctx context.Context, h host.Host) (*aptSources, error) {
	text, err := read(ctx, h, "apt-config", "shell", "list", "Dir::Etc::sourcelist/f", "parts", "Dir::Etc::sourceparts/d")
	if err != nil {
		return nil, err
	}
	settings, err := shlex.Split(text)
	if err != nil || len(settings) != 2 {
		return nil, module.Failf(nil, "apt-config did not say where the sources are: %q", text)
	}
	sources := &aptSources{folder: strings.TrimPrefix(settings[1], "parts=")}
	for _, path := range append([]string{strings.TrimPrefix(settings[0], "list=")}, pypath.Glob(h, pypath.Join(sources.folder, "*.list"))...) {
		if !hostfs.IsFile(h, path) {
			continue
		}
		file := &sourceFile{path: path, existed: true}
		if file.original, err = readIfPresent(h, path); err != nil {
			return nil, err
		}
		for _, line := range lines(file.original) {
			file.lines = append(file.lines, parseSourceLine(line))
		}
		sources.files = append(sources.files, file)
	}
	return sources, nil
}

// texts gives what each file that has any lines should hold.
func (s *aptSources) texts() map[string]string {
	texts := map[string]string{}
	for _, file := range s.files {
		if len(file.lines) > 0 {
			texts[file.path] = file.text()
		}
	}
	return texts
}

func (s *aptSources) enabled(source string) bool {
	return slices.ContainsFunc(s.files, func(file *sourceFile) bool {
		return slices.ContainsFunc(file.lines, func(line sourceLine) bool { return line.enabled && line.source == source })
	})
}

// add enables a source wherever it is, or else appends it to the named file.
func (s *aptSources) add(source, name string) {
	found := false
	for _, file := range s.files {
		for i, line := range file.lines {
			if line.valid && line.source == source {
				file.lines[i].enabled, found = true, true
			}
		}
	}
	if found {
		return
	}
	path := pypath.Join(s.folder, name)
	i := slices.IndexFunc(s.files, func(file *sourceFile) bool { return file.path == path })
	if i < 0 {
		i, s.files = len(s.files), append(s.files, &sourceFile{path: path})
	}
	s.files[i].lines, s.files[i].extended = append(s.files[i].lines, sourceLine{source: source, valid: true, enabled: true}), true
}

func (s *aptSources) remove(source string) {
	for _, file := range s.files {
		file.lines = slices.DeleteFunc(file.lines, func(line sourceLine) bool { return line.enabled && line.source == source })
	}
}
