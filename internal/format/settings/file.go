package settings

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"goplay/internal/base/diag"
	"goplay/internal/py/pypath"
)

// configFile is an ansible.cfg, read by the rules of Python's configparser.
type configFile struct {
	path     string
	sections map[string]map[string]*configEntry
}

type configEntry struct {
	text string
	pos  diag.Pos
}

func (f *configFile) get(section, key string) (configEntry, bool) {
	if entries, ok := f.sections[section]; ok {
		for _, e := range [...]*configEntry{entries[key], f.sections["DEFAULT"][key]} {
			if e != nil {
				return configEntry{strings.TrimSpace(e.text), e.pos}, true
			}
		}
	}
	return configEntry{}, false
}

// findConfigFile reads the first of $ANSIBLE_CONFIG, ./ansible.cfg, ~/.ansible.cfg and /etc/ansible/ansible.cfg.
func findConfigFile() (file *configFile, warnings []string, err error) {
	var candidates []string
	if named, ok := os.LookupEnv("ANSIBLE_CONFIG"); ok {
		named = AbsolutePath(named)
		if info, err := os.Stat(named); err == nil && info.IsDir() {
			named = filepath.Join(named, "ansible.cfg")
		}
		candidates = append(candidates, named)
	}
	local := pypath.Abs("ansible.cfg")
	candidates = append(candidates, local, AbsolutePath("~/.ansible.cfg"), "/etc/ansible/ansible.cfg")
	for i, candidate := range candidates {
		content, err := os.ReadFile(candidate)
		if err != nil {
			continue
		}
		// Anybody could have put a file there, and it can name programs to run.
		if info, err := os.Stat("."); i == len(candidates)-3 && err == nil && info.Mode()&0o002 != 0 {
			warnings = append(warnings, fmt.Sprintf("Ansible is being run in a world writable directory (%s), "+
				"ignoring it as an ansible.cfg source. Name the file in ANSIBLE_CONFIG to use it.", filepath.Dir(local)))
			continue
		}
		if extension := filepath.Ext(candidate); extension != ".cfg" && extension != ".ini" {
			return nil, nil, optionError(diag.Pos{}, "Unsupported configuration file extension for %s: %s", candidate, extension)
		}
		file, err = parseConfigFile(candidate, string(content))
		return file, warnings, err
	}
	return &configFile{}, warnings, nil
}

func parseConfigFile(path, content string) (*configFile, error) {
	p := configParser{file: &configFile{path: path, sections: map[string]map[string]*configEntry{}}}
	pos := diag.Pos{File: path, Column: 1}
	for line := range strings.Lines(strings.TrimPrefix(content, "\ufeff")) {
		pos.Line++
		if problem := p.read(line, pos); problem != "" {
			if !utf8.ValidString(line) {
				problem = "the file is not UTF-8 text"
			}
			return nil, optionError(pos, "Error reading config file (%s): %s", path, problem)
		}
	}
	return p.file, nil
}

type configParser struct {
	file    *configFile
	section map[string]*configEntry
	last    *configEntry // what a more deeply indented line continues
	indent  int
}

// withoutComment drops a whole-line comment, or one that starts with a space and a semicolon.
func withoutComment(line string) string {
	line = strings.TrimSpace(line)
	if strings.HasPrefix(line, "#") || strings.HasPrefix(line, ";") {
		return ""
	}
	line, _, _ = strings.Cut(line, " ;")
	line, _, _ = strings.Cut(line, "\t;")
	return strings.TrimSpace(line)
}

func (p *configParser) read(line string, pos diag.Pos) (problem string) {
	if strings.Contains(strings.TrimSpace(line), "\r") { // all that follows would pass for the rest of this line
		return "a line ends in a carriage return alone: save the file with LF or CRLF line ends"
	}
	content := withoutComment(line)
	indent := len(line) - len(strings.TrimLeft(line, " \t"))
	if p.last != nil && (strings.TrimSpace(line) == "" || content != "" && indent > p.indent) {
		p.last.text += "\n" + content
		return ""
	}
	if content == "" {
		return ""
	}
	p.indent = indent
	if end := strings.LastIndexByte(content, ']'); content[0] == '[' && end > 1 {
		name := content[1:end]
		if p.file.sections[name] == nil {
			p.file.sections[name] = map[string]*configEntry{}
		} else if name != "DEFAULT" {
			return fmt.Sprintf("section '%s' already exists", name)
		}
		p.section, p.last = p.file.sections[name], nil
		return ""
	}
	separator := strings.IndexAny(content, "=:")
	if p.section == nil {
		return "File contains no section headers."
	} else if separator < 1 {
		return "expected a [section] or key = value"
	}
	key := strings.ToLower(strings.TrimSpace(content[:separator]))
	if p.section[key] != nil {
		return fmt.Sprintf("option '%s' already exists in this section", key)
	}
	p.last = &configEntry{content[separator+1:], pos}
	p.section[key] = p.last
	return ""
}
