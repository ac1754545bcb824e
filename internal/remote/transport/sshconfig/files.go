package sshconfig

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"goplay/internal/format/input"
)

// maxIncludeDepth is OpenSSH's.
const maxIncludeDepth = 16

type line struct {
	keyword string
	args    []string
}

// parseLine splits "Keyword value…" or "Keyword=value…". A blank line or a comment has no keyword.
func parseLine(text string) (_ line, ok bool) {
	text = strings.TrimSpace(text)
	end := strings.IndexAny(text, " \t=")
	if text == "" || text[0] == '#' || end < 0 {
		return line{}, text == "" || text[0] == '#'
	}
	keyword := strings.ToLower(text[:end])
	rest := strings.TrimLeft(strings.TrimPrefix(strings.TrimLeft(text[end:], " \t"), "="), " \t")
	if strings.HasSuffix(keyword, "command") { // a shell reads these
		return line{keyword, []string{rest}}, true
	}
	args, ok := splitArguments(rest)
	return line{keyword, args}, ok
}

// splitArguments follows OpenSSH, where a backslash before an ordinary character stays, as in DOMAIN\user.
func splitArguments(text string) (args []string, ok bool) {
	var word []byte
	var quote byte
	for i := 0; i < len(text); i++ {
		switch ch := text[i]; {
		case ch == '\\' && i+1 < len(text) && (strings.IndexByte(`'"\`, text[i+1]) >= 0 || quote == 0 && text[i+1] == ' '):
			i++
			word = append(word, text[i])
		case ch == quote:
			quote = 0
		case quote != 0:
			word = append(word, ch)
		case ch == '"' || ch == '\'':
			quote = ch
		case ch == '#' && len(word) == 0:
			return args, true
		case ch != ' ' && ch != '\t':
			word = append(word, ch)
		case len(word) > 0:
			args, word = append(args, string(word)), nil
		}
	}
	if len(word) > 0 {
		args = append(args, string(word))
	}
	return args, quote == 0
}

type parsedFile struct {
	modified time.Time
	size     int64
	lines    []line
	broken   bool
}

// parse reads a file again only if it has changed, as a play may write the configuration that the next one uses.
func (r *Reader) parse(path string, info fs.FileInfo) (*parsedFile, error) {
	if cached, ok := r.files.Load(path); ok {
		if file := cached.(*parsedFile); file.modified.Equal(info.ModTime()) && file.size == info.Size() {
			return file, nil
		}
	}
	content, err := input.ReadFile(path)
	if err != nil {
		return nil, err
	}
	file := &parsedFile{modified: info.ModTime(), size: info.Size()}
	for text := range strings.Lines(string(content)) {
		parsed, ok := parseLine(text)
		if file.broken = file.broken || !ok; parsed.keyword != "" {
			file.lines = append(file.lines, parsed)
		}
	}
	r.files.Store(path, file)
	return file, nil
}

// walk is one pass over the files.
type walk struct {
	reader            *Reader
	config            *Config
	host              string
	final, wantsFinal bool
}

func (w *walk) applyFiles() {
	own, system := filepath.Join(w.config.account.Home, ".ssh"), cmp.Or(w.reader.SystemFolder, "/etc/ssh")
	switch file := w.config.File; {
	case strings.EqualFold(file, "none"):
	case file != "":
		if _, err := os.Stat(file); err != nil {
			w.config.refuse("%v", err)
		}
		w.applyFile(file, own, 0)
	default:
		w.applyFile(filepath.Join(own, "config"), own, 0)
		w.applyFile(filepath.Join(system, "ssh_config"), system, 0)
	}
}

func (w *walk) applyFile(path, includeFolder string, depth int) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return
	}
	var file *parsedFile
	if err == nil {
		file, err = w.reader.parse(path, info)
	}
	if err != nil || file.broken || depth > maxIncludeDepth {
		w.config.refuse("%s can't be read as a configuration", path)
		return
	}
	if info.Mode().IsRegular() && info.Mode()&0o002 != 0 && path != w.config.File {
		w.config.refuse("anybody may write to %s", path)
		return
	}
	active := true
	for _, l := range file.lines {
		switch {
		case l.keyword == "host":
			active = MatchList(w.host, l.args)
		case l.keyword == "match":
			active = w.matches(l.args)
		case active && l.keyword == "include":
			w.include(l.args, includeFolder, depth+1)
		case active:
			w.config.set(l.keyword, l.args)
		}
	}
}

func (w *walk) include(patterns []string, folder string, depth int) {
	for _, pattern := range patterns {
		if strings.ContainsAny(pattern, "%$") {
			w.config.refuse("Include %s", pattern)
		}
		if pattern = w.config.expandHome(pattern); !filepath.IsAbs(pattern) {
			pattern = filepath.Join(folder, pattern)
		}
		paths, _ := filepath.Glob(pattern) // a bad pattern matches nothing
		for _, path := range paths {
			if !strings.HasPrefix(filepath.Base(path), ".") || strings.HasPrefix(filepath.Base(pattern), ".") {
				w.applyFile(path, folder, depth)
			}
		}
	}
}

func (w *walk) matches(criteria []string) bool {
	matched := true
	for len(criteria) > 0 {
		name, negated := strings.CutPrefix(strings.ToLower(criteria[0]), "!")
		criteria = criteria[1:]
		holds := name == "all" || w.final
		w.wantsFinal = w.wantsFinal || name == "final"
		if name != "all" && name != "final" && name != "canonical" {
			subject, known := w.subject(name)
			if !known || len(criteria) == 0 {
				if matched {
					w.config.refuse("Match %s", name)
				}
				return false
			}
			patterns := criteria[0]
			if strings.HasSuffix(name, "host") {
				patterns = strings.ToLower(patterns)
			}
			holds, criteria = MatchList(subject, strings.Split(patterns, ",")), criteria[1:]
		}
		matched = matched && holds != negated
	}
	return matched
}

func (w *walk) subject(criterion string) (text string, known bool) {
	switch criterion {
	case "host":
		return w.config.hostName(), true
	case "originalhost":
		return strings.ToLower(w.config.Alias), true
	case "user":
		return w.config.user(), true
	case "localuser":
		return w.config.account.Name, true
	}
	return "", false
}
