package module

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"goplay/internal/base/diag"
	"goplay/internal/base/dialect"
	"goplay/internal/base/value"
	"goplay/internal/py/pypath"
)

// Bind checks args against spec and converts them, as the default dialect does. name is the module as messages
// call it, and getenv serves FromEnv. With an error, Args hold what was bound so far.
func Bind(spec *Spec, name string, args *value.Dict, getenv func(string) string) (bound Args, warnings []string, err error) {
	d, err := dialect.Parse("")
	if err != nil {
		return Args{}, nil, err
	}
	if getenv == nil {
		getenv = os.Getenv
	}
	b := binder{name: name, dialect: d, getenv: getenv, expand: func(path string) string { return pypath.Expand(pypath.Local, path) }}
	bound, err = b.bind(spec, args)
	return bound, b.warnings, err
}

// UnsupportedError names parameters that a module doesn't have.
type UnsupportedError struct {
	Message string // Ansible's
	Param   string // the first of them
	Hint    string // the near match, or ""
}

func (e *UnsupportedError) Error() string { return e.Message }

// ErrorKind gives diag.KindOf its answer.
func (*UnsupportedError) ErrorKind() diag.Kind { return diag.UnknownParameter }

// Misspelt returns the first of args that the module doesn't have, and "Did you mean …?" if a parameter is near it.
// It lets the controller point at the cause of a host's "Unsupported parameters" without changing that message.
func (s *Spec) Misspelt(args *value.Dict) (param, hint string) {
	var b binder
	if b.noteUnknown(s.Params, args, nil); b.unknown == nil {
		return "", ""
	}
	names, aliases := b.supportedNames()
	return b.unknown[0], diag.Suggest(b.unknown[0], append(names, aliases...))
}

type binder struct {
	name     string
	dialect  *dialect.Dialect
	expand   func(path string) string
	getenv   func(name string) string
	warnings []string
	secrets  []string
	// unknown lists unsupported parameters at any depth, and supported those beside the first of them.
	unknown   []string
	supported []Param
	// problems, if it isn't nil, collects every fault rather than stopping at the first.
	problems *[]string
}

func (b *binder) bind(spec *Spec, args *value.Dict) (Args, error) {
	values := value.NewDict(len(spec.Params))
	if args != nil {
		values, _ = value.Plain(args).(*value.Dict)
	}
	if b.dialect.FileParamsShared {
		dropSharedFileParams(spec.Params, values)
	}
	b.collectSecrets(spec.Params, values)
	err := b.bindLevel(spec.Params, &spec.Rules, values, nil)
	if len(b.unknown) > 0 && (err == nil || b.dialect.UnsupportedParamsFirst) {
		err = b.unsupported()
	}
	b.collectSecrets(spec.Params, values)
	return Args{values}, err
}

// dropSharedFileParams removes what old releases let every module with file attributes take, to no effect.
func dropSharedFileParams(params []Param, values *value.Dict) {
	declares := func(name string) bool {
		return slices.ContainsFunc(params, func(p Param) bool { return p.answersTo(name) })
	}
	for _, name := range []string{"src", "follow", "content", "backup", "force", "remote_src", "regexp", "delimiter", "directory_mode"} {
		if declares("unsafe_writes") && !declares(name) {
			values.Delete(name)
		}
	}
}

// bindLevel binds one dict in place. Its steps are in the order that decides which of several faults is reported.
func (b *binder) bindLevel(params []Param, rules *Rules, values *value.Dict, within []string) error {
	b.resolveAliases(params, values, within)
	b.noteUnknown(params, values, within)
	for i := range params {
		if p := &params[i]; p.FromEnv != "" && !values.Has(p.Name) && b.getenv(p.FromEnv) != "" {
			values.Set(p.Name, b.getenv(p.FromEnv))
		}
	}
	if err := rules.checkExclusions(values); b.stopsAt(err, within) {
		return foundIn(err, within)
	}
	var missing []string
	for i := range params {
		if p := &params[i]; !values.Has(p.Name) && p.Default != nil {
			values.Set(p.Name, p.Default)
		} else if !values.Has(p.Name) && p.Required {
			missing = append(missing, p.Name)
		}
	}
	if len(missing) > 0 {
		slices.Sort(missing)
		if err := errors.New("missing required arguments: " + strings.Join(missing, ", ")); b.stopsAt(err, within) {
			return foundIn(err, within)
		}
	}
	for i := range params {
		if err := b.convertParam(&params[i], values, within); b.stopsAt(err, nil) {
			return err
		}
	}
	for i := range params {
		if err := checkChoices(&params[i], values); b.stopsAt(err, within) {
			return foundIn(err, within)
		}
	}
	if err := rules.checkRequirements(params, values); b.stopsAt(err, within) {
		return foundIn(err, within)
	}
	for i := range params {
		if !values.Has(params[i].Name) {
			values.Put(params[i].Name, nil)
		} else if err := b.bindOptions(&params[i], values, within); err != nil {
			return err
		}
	}
	return nil
}

func (b *binder) bindOptions(p *Param, values *value.Dict, within []string) error {
	if p.Options == nil {
		return nil
	}
	for _, item := range value.Listed(values.Value(p.Name)) {
		if inner, ok := item.(*value.Dict); ok {
			if err := b.bindLevel(p.Options, &p.Rules, inner, append(slices.Clip(within), p.Name)); err != nil {
				return err
			}
		} else if b.problems != nil && item != nil { // a list of every problem has these beside the failed conversion
			*b.problems = append(*b.problems, fmt.Sprintf("value of '%s' must be of type dict or list of dicts", p.Name))
			if _, err := b.convert(Dict, item); err != nil {
				*b.problems = append(*b.problems, err.Error())
			}
		}
	}
	return nil
}

// resolveAliases copies each alias to its main name. The alias stays, as it does in Ansible's `invocation`.
func (b *binder) resolveAliases(params []Param, values *value.Dict, within []string) {
	for i := range params {
		for _, alias := range params[i].Aliases {
			v, given := values.Get(alias)
			if !given {
				continue
			}
			if values.Has(params[i].Name) {
				b.warnings = append(b.warnings, fmt.Sprintf("Both option %s and its alias %s are set.",
					dotted(within, params[i].Name), dotted(within, alias)))
			}
			values.Put(params[i].Name, v)
		}
	}
}

func (b *binder) noteUnknown(params []Param, values *value.Dict, within []string) {
	for name := range values.Named() {
		if !slices.ContainsFunc(params, func(p Param) bool { return p.answersTo(name) }) {
			if b.unknown == nil {
				b.supported = params
			}
			b.unknown = append(b.unknown, dotted(within, name))
		}
	}
}

func (b *binder) supportedNames() (names, aliases []string) {
	for _, p := range b.supported {
		if !p.Hidden {
			names, aliases = append(names, p.Name), append(aliases, p.Aliases...)
		}
	}
	slices.Sort(names)
	slices.Sort(aliases)
	return names, aliases
}

func (b *binder) unsupported() error {
	names, aliases := b.supportedNames()
	first := b.unknown[0]
	slices.Sort(b.unknown)
	format, supported := "Unsupported parameters for (%s) module: %s. Supported parameters include: %s.", strings.Join(names, ", ")
	if b.dialect.UnsupportedParamsFirst {
		format = "Unsupported parameters for (%s) module: %s Supported parameters include: %s"
	} else if len(aliases) > 0 {
		supported += " (" + strings.Join(aliases, ", ") + ")"
	}
	// A nested parameter is named by its path, as in options.name.
	path := strings.Split(first, ".")
	return &UnsupportedError{
		Message: fmt.Sprintf(format, b.name, strings.Join(slices.Compact(b.unknown), ", "), supported),
		Param:   first,
		Hint:    diag.Suggest(path[len(path)-1], append(names, aliases...)),
	}
}

func checkChoices(p *Param, values *value.Dict) error {
	v, given := values.Get(p.Name)
	if !given || p.Choices == nil {
		return nil
	}
	allowed := func(v value.Value) bool {
		return slices.ContainsFunc(p.Choices, func(choice any) bool { return value.Equal(choice, v) })
	}
	choices := func() string { return strings.Join(value.Strings(value.NewList(p.Choices...)), ", ") }
	if items, isList := value.AsItems(v); isList {
		if wrong := slices.DeleteFunc(slices.Clone(items), allowed); len(wrong) > 0 {
			return fmt.Errorf("value of %s must be one or more of: %s. Got no match for: %s",
				p.Name, choices(), strings.Join(value.Strings(value.NewList(wrong...)), ", "))
		}
		return nil
	}
	if allowed(v) {
		return nil
	}
	// YAML reads a choice such as `yes` as a boolean, which became "True".
	if v == "True" || v == "False" {
		spellings := slices.DeleteFunc(slices.Clone(p.Choices), func(choice any) bool {
			meaning, ok := value.AsBool(choice)
			return !ok || meaning != (v == "True")
		})
		if len(spellings) == 1 {
			values.Put(p.Name, spellings[0])
			return nil
		}
	}
	return fmt.Errorf("value of %s must be one of: %s, got: %s", p.Name, choices(), value.Str(v))
}

func foundIn(err error, within []string) error {
	if len(within) == 0 {
		return err
	}
	return fmt.Errorf("%w found in %s", err, strings.Join(within, " -> "))
}

func dotted(within []string, name string) string {
	return strings.Join(append(slices.Clip(within), name), ".")
}
