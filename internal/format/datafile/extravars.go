package datafile

import (
	"strings"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/internal/format/kv"
	"goplay/internal/format/settings"
)

// ExtraVars combines the arguments of -e, each of which is @file, JSON or YAML in brackets, or key=value pairs.
func (l *Loader) ExtraVars(arguments []string, mergeDicts bool) (*value.Dict, error) {
	combined := value.NewDict(0)
	for _, argument := range arguments {
		if argument == "" {
			continue
		}
		content, err := l.extraVar(argument)
		if err != nil {
			return nil, err
		}
		vars, ok := content.(*value.Dict)
		if !ok {
			return nil, diag.Errorf(diag.Pos{}, "Invalid extra vars data supplied. '%s' could not be made into a dictionary", argument).
				WithExit(diag.ExitOptions)
		}
		if mergeDicts {
			combined = value.Merged(combined, vars)
		} else {
			combined.Update(vars)
		}
	}
	return combined, nil
}

func (l *Loader) extraVar(argument string) (value.Value, error) {
	if path, isFile := strings.CutPrefix(argument, "@"); isFile {
		content, _, err := l.Load(settings.AbsolutePath(kv.Unquote(path)))
		return content, err
	}
	switch argument[0] {
	case '/', '.':
		return nil, diag.Errorf(diag.Pos{}, "Please prepend extra_vars filename '%s' with '@'", argument).WithExit(diag.ExitOptions)
	case '[', '{':
		return l.Parse([]byte(argument), "")
	}
	return kv.Parse(value.Trusted(argument, diag.Pos{}), false)
}
