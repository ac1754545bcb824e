package settings

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"goplay/internal/base/diag"
	"goplay/internal/format/input"
	"goplay/internal/py/configparser"
	"goplay/internal/py/pypath"
)

// configFile is an ansible.cfg, read by the rules of Python's configparser.
type configFile struct {
	path   string
	parsed *configparser.File // nil if there is no file
}

type configEntry struct {
	text string
	pos  diag.Pos
}

func (f *configFile) get(section, key string) (configEntry, bool) {
	if f.parsed == nil || f.parsed.Section(section) == nil {
		return configEntry{}, false
	}
	option := f.parsed.Option(f.parsed.Section(section), key)
	if option == nil {
		return configEntry{}, false
	}
	return configEntry{strings.TrimSpace(option.Value), diag.Pos{File: f.path, Line: int32(option.Line), Column: 1}}, true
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
		content, err := input.ReadFile(candidate)
		if errors.Is(err, input.ErrTooLarge) {
			return nil, nil, optionError(diag.Pos{}, "Error reading config file (%s): %s", candidate, input.ErrTooLarge)
		}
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
	fail := func(line int, problem any) error {
		return optionError(diag.Pos{File: path, Line: int32(line), Column: 1}, "Error reading config file (%s): %s", path, problem)
	}
	lines := strings.Split(content, "\n")
	for i, line := range lines {
		if strings.Contains(strings.TrimSpace(line), "\r") { // all that follows would pass for the rest of this line
			return nil, fail(i+1, "a line ends in a carriage return alone: save the file with LF or CRLF line ends")
		}
	}
	parsed, err := configparser.Syntax{InlineComments: true}.Parse(content)
	if bad, ok := errors.AsType[*configparser.Error](err); ok {
		if !utf8.ValidString(lines[bad.Line-1]) {
			return nil, fail(bad.Line, "the file is not UTF-8 text")
		}
		return nil, fail(bad.Line, bad.Err)
	}
	return &configFile{path, parsed}, err
}
