package facts

import (
	"fmt"
	"path"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/sdk/host"
	"goplay/modules/internal/hostfs"
)

func localFacts(s *survey) *value.Dict {
	local := value.NewDict(0)
	dir := s.call.Args.String("fact_path")
	for _, file := range s.Names(dir) {
		name, isFact := strings.CutSuffix(file, ".fact")
		if !isFact || file[0] == '.' {
			continue
		}
		fact, err := s.localFact(path.Join(dir, file))
		if err != nil {
			fact = err.Error()
			s.warnf("%s", err)
		}
		local.Set(name, fact)
	}
	return value.DictOf("local", local)
}

func (s *survey) localFact(file string) (value.Value, error) {
	info, err := s.Host.Stat(file)
	if err != nil {
		return nil, fmt.Errorf("Could not stat fact (%s): %s", file, hostfs.Describe(err))
	}
	var text string
	if info.Perm&0o100 == 0 {
		text = s.Text(file)
	} else {
		out, err := s.Host.Query(s.ctx, host.Command{Argv: []string{file}})
		if err != nil {
			return nil, fmt.Errorf("Could not execute fact script (%s): %s", file, hostfs.Describe(err))
		} else if out.Code != 0 {
			return nil, fmt.Errorf("Failure executing fact script (%s), rc: %d, err: %s", file, out.Code, out.Stderr)
		}
		text = out.Stdout
	}
	text = strings.TrimPrefix(text, "\ufeff")
	if fact, err := value.ParseJSON([]byte(text)); err == nil {
		return fact, nil
	}
	if fact, ok := parseINI(text); ok {
		return fact, nil
	}
	return nil, fmt.Errorf("error loading facts as JSON or ini - please check content: %s", file)
}

// parseINI reads what Python's configparser does: keys in lower case, indented continuation lines, and a DEFAULT
// section that every other one inherits.
func parseINI(text string) (*value.Dict, bool) {
	sections := value.NewDict(0)
	var section *value.Dict
	key, keyIndent := "", 0
	for raw := range strings.Lines(text) {
		line := strings.TrimSpace(raw)
		indent := len(raw) - len(strings.TrimLeft(raw, " \t"))
		split := strings.IndexAny(line, "=:")
		switch {
		case line == "" || line[0] == '#' || line[0] == ';':
		case key != "" && indent > keyIndent:
			section.Set(key, section.Text(key)+"\n"+line)
		case line[0] == '[' && strings.LastIndexByte(line, ']') > 1:
			name := line[1:strings.LastIndexByte(line, ']')]
			if sections.Has(name) {
				return nil, false
			}
			section, key = value.NewDict(0), ""
			sections.Set(name, section)
		case section == nil || split < 1:
			return nil, false
		default:
			key, keyIndent = strings.ToLower(strings.TrimSpace(line[:split])), indent
			if section.Has(key) {
				return nil, false
			}
			section.Set(key, strings.TrimSpace(line[split+1:]))
		}
	}
	defaults := sections.Dict("DEFAULT")
	sections.Delete("DEFAULT")
	return sections.Map(func(v value.Value) value.Value { return interpolated(defaults.Copy().Update(v.(*value.Dict))) }), true
}

// interpolated expands %(key)s and %% in a section's values.
func interpolated(section *value.Dict) *value.Dict {
	const deepest = 10
	var expand func(text string, depth int) string
	expand = func(text string, depth int) string {
		if !strings.Contains(text, "%") || depth == deepest {
			return text
		}
		pairs := []string{"%%", "%"}
		for _, key := range section.Names() {
			if reference := "%(" + key + ")s"; strings.Contains(text, reference) {
				pairs = append(pairs, reference, expand(section.Text(key), depth+1))
			}
		}
		return strings.NewReplacer(pairs...).Replace(text)
	}
	return section.Map(func(v value.Value) value.Value { return expand(value.Str(v), 0) })
}

func facterFacts(s *survey) *value.Dict {
	for _, program := range []string{"cfacter", "/opt/puppetlabs/bin/cfacter", "facter", "/opt/puppetlabs/bin/facter"} {
		// Without Puppet, facter refuses --puppet.
		for _, args := range [][]string{{"--puppet", "--json"}, {"--json"}} {
			if out, ok := s.output(program, args...); ok {
				return jsonObject(out)
			}
		}
	}
	return nil
}

func ohaiFacts(s *survey) *value.Dict {
	if out, ok := s.output("ohai"); ok {
		return jsonObject(out)
	}
	return nil
}

func jsonObject(text string) *value.Dict {
	parsed, _ := value.ParseJSON([]byte(text))
	object, _ := parsed.(*value.Dict)
	return object
}
