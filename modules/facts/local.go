package facts

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/configparser"
	"goplay/internal/py/oserror"
	"goplay/internal/py/shlex"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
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
		if start, unstarted := errors.AsType[*host.StartError](err); unstarted {
			details := value.DictOf("cmd", shlex.Quote(start.Program), "rc", int(start.Errno), "stdout", "", "stderr", "")
			s.failure.Store(new(module.Failf(details, "%v", start)))
			break
		} else if err != nil {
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
		return nil, fmt.Errorf("Could not stat fact (%s): %s", file, oserror.Describe(err))
	}
	s.call.Private = s.call.Private || info.Perm&0o004 == 0
	var text string
	if info.Perm&0o100 == 0 {
		text = s.Text(file)
	} else {
		out, err := s.Host.Query(s.ctx, host.Command{Argv: []string{file}})
		if err != nil {
			return nil, fmt.Errorf("Could not execute fact script (%s): %w", file, err)
		} else if out.Code != 0 {
			return nil, fmt.Errorf("Failure executing fact script (%s), rc: %d, err: %s", file, out.Code, out.Stderr)
		}
		text = out.Stdout
	}
	text = strings.TrimPrefix(text, "\ufeff")
	if fact, err := value.ParseJSON([]byte(text)); err == nil {
		return fact, nil
	}
	parsed, err := configparser.Syntax{}.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("error loading facts as JSON or ini - please check content: %s", file)
	}
	fact, err := iniFact(parsed)
	if err != nil {
		return nil, fmt.Errorf("error loading facts as ini - please check content: %s (%w)", file, err)
	}
	return fact, nil
}

func iniFact(file *configparser.File) (*value.Dict, error) {
	sections := value.NewDict(len(file.Sections))
	for _, section := range file.Sections {
		options := value.NewDict(0)
		for _, option := range file.Options(section) {
			text, err := file.Interpolate(section, option)
			if err != nil {
				return nil, err
			}
			options.Set(option.Key, text)
		}
		sections.Set(section.Name, options)
	}
	return sections, nil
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
