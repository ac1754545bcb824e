package playbook

import (
	"slices"
	"strings"
	"unicode"

	"goplay/internal/base/diag"
	"goplay/internal/base/names"
	"goplay/internal/base/value"
	"goplay/internal/format/kv"
)

const rawParams = "_raw_params"

// readAction finds the task's module and its arguments, and returns the key that named it.
func (l *Loader) readAction(task *Task, data *value.Dict) (string, error) {
	key, err := l.actionKey(task, data)
	if err != nil {
		return "", err
	}
	pos, args := data.KeyPos(key), data.Value(key)
	task.Action = key
	if key == "action" || key == "local_action" {
		if args, err = l.readActionValue(task, args, pos); err != nil {
			return "", err
		}
	}
	if key == "local_action" {
		task.set(DelegateTo, "localhost", task.Pos)
	}
	if task.ActionTemplate == nil { // an unknown name after `action:` only fails when a host reaches it
		if task.Entry, err = l.Catalog.Resolve(task.Action, task.Collections); err != nil {
			return "", diag.Syntaxf(pos, "%w", err)
		}
	}
	return key, l.readArgs(task, args, data, pos)
}

func (l *Loader) unresolved(name string, pos diag.Pos) error {
	return diag.Syntaxf(pos, "couldn't resolve module/action '%s'. This often indicates a misspelling, "+
		"missing collection, or incorrect module path.", name).WithHint(diag.Suggest(name, slices.Concat(l.Catalog.Names(), taskOwner.keys())))
}

func (l *Loader) actionKey(task *Task, data *value.Dict) (string, error) {
	var modules, unknown []string
	for key := range data.Named() {
		if key == "action" || key == "local_action" {
			modules = append(modules, key)
		} else if taskOwner.has(key) || strings.HasPrefix(key, "with_") {
			continue
		} else if entry, err := l.Catalog.Resolve(key, task.Collections); entry != nil || err != nil {
			modules = append(modules, key)
		} else {
			unknown = append(unknown, key)
		}
	}
	switch {
	case len(modules) > 1:
		return "", diag.Syntaxf(data.KeyPos(modules[1]), "conflicting action statements: %s, %s", modules[0], modules[1])
	case len(modules) == 0 && len(unknown) > 0:
		return "", l.unresolved(unknown[0], data.KeyPos(unknown[0]))
	case len(modules) == 0:
		return "", diag.Syntaxf(data.Pos, "no module/action detected in task.")
	case names.Plugin(modules[0]).Within() == "include":
		return modules[0], nil // its other keys are variables
	}
	for _, key := range unknown {
		if l.Settings.InvalidTaskAttributeFailed {
			return "", diag.Syntaxf(data.KeyPos(key), "conflicting action statements: %s, %s", modules[0], key).
				WithHint(strings.TrimSpace("'" + key + "' is not a keyword of tasks. " + diag.Suggest(key, taskOwner.keys())))
		}
		l.warn(data.KeyPos(key), "Ignoring invalid attribute: "+key)
	}
	return modules[0], nil
}

// readActionValue splits `action: name k=v` or `action: {module: name, …}` into the module and its arguments.
func (l *Loader) readActionValue(task *Task, v value.Value, pos diag.Pos) (value.Value, error) {
	mapping, isMapping := v.(*value.Dict)
	if isMapping {
		mapping = mapping.Copy()
		v, _ = mapping.Delete("module")
	}
	line, ok := asWritten(v, pos).(*value.Literal)
	if !ok || strings.TrimSpace(line.Text) == "" {
		return nil, diag.Syntaxf(pos, "no module/action detected in task.")
	}
	name, rest := cutWord(strings.TrimSpace(line.Text))
	task.Action = name
	if value.LooksLikeTemplate(name) {
		task.ActionTemplate = value.Trusted(name, line.Pos)
	}
	if !isMapping {
		return value.Trusted(rest, line.Pos), nil
	}
	inline, err := kv.Parse(value.Trusted(rest, line.Pos), l.Catalog.TakesCommandLine(name))
	if nested, ok := mapping.Value("args").(*value.Dict); ok {
		mapping.Delete("args")
		mapping.Update(nested)
	}
	return mapping.Update(inline), err
}

// asWritten drops an `!unsafe` that has no template to keep from being evaluated.
func asWritten(v value.Value, pos diag.Pos) value.Value {
	if text, ok := v.(value.Unsafe); ok && !value.LooksLikeTemplate(string(text)) {
		return value.Trusted(string(text), pos)
	}
	return v
}

// cutWord cuts text at its first space outside a template.
func cutWord(text string) (word, rest string) {
	depth := 0
	for i, c := range text {
		switch {
		case c == '{':
			depth++
		case c == '}':
			depth--
		case depth <= 0 && unicode.IsSpace(c):
			return text[:i], strings.TrimLeft(text[i:], " \t")
		}
	}
	return text, ""
}

func (l *Loader) readArgs(task *Task, given value.Value, data *value.Dict, pos diag.Pos) error {
	task.Args = &value.Dict{Pos: pos}
	switch extra := data.Value("args").(type) {
	case nil:
	case *value.Dict:
		task.Args.Update(extra)
	default:
		if _, isText := extra.(*value.Literal); !isText || value.Inspect(extra) == 0 {
			return diag.Syntaxf(data.KeyPos("args"), "Complex args containing variables cannot use bare variables "+
				"(without Jinja2 delimiters), and must use the full variable style ('{{var_name}}')")
		}
		task.ArgsTemplate = extra
	}
	commandLine := l.Catalog.TakesCommandLine(task.Action)
	if text, ok := given.(value.Unsafe); ok && commandLine {
		given = value.DictOf(rawParams, text)
	}
	switch given := asWritten(given, pos).(type) {
	case nil:
	case *value.Dict:
		task.Args.Update(given)
	case *value.Literal:
		inline, err := kv.Parse(given, commandLine)
		if err != nil {
			return diag.Syntaxf(given.Pos, "%w", err)
		}
		task.Args.Update(inline)
	default:
		return diag.Syntaxf(pos, "unexpected parameter type in action: <class '%s'>", value.TypeName(given))
	}
	for name := range task.Args.Named() {
		if strings.HasPrefix(name, "_ansible_") {
			return ReservedParameter(task.Args.KeyPos(name), task.Action, name)
		}
	}
	return l.readRawParams(task, pos)
}

// ReservedParameter is the error for an argument whose name starts with _ansible_.
func ReservedParameter(pos diag.Pos, action, name string) error {
	return diag.Errorf(pos, "Invalid parameter specified beginning with keyword '_ansible_' for action '%s': '%s'. "+
		"The prefix '_ansible_' is reserved for internal use only.", action, name)
}

// readRawParams decides what text outside k=v means for the task's module.
func (l *Loader) readRawParams(task *Task, pos diag.Pos) error {
	raw, has := task.Args.Get(rawParams)
	if l.Catalog.BuiltinSpec(task.Action).CommandLine {
		if _, warn := task.Args.Delete("warn"); warn {
			l.deprecate(pos, "The `warn` parameter was removed from Ansible, and has no effect.")
		}
	}
	if has && task.Args.Has("cmd") && l.Catalog.TakesCommandLine(task.Action) {
		return diag.Syntaxf(pos, "The 'cmd' argument cannot be used when other raw parameters are specified. "+
			"Please put everything in one or the other place.")
	}
	if !has || l.Catalog.TakesRawText(task.Action) {
		return nil
	}
	mayBeText := task.ActionTemplate != nil && l.Settings.Dialect.TemplatedActionTakesText
	if value.Inspect(raw)&value.HoldsTemplate == 0 && !mayBeText {
		return diag.Syntaxf(pos, "this task '%s' has extra params, which is only allowed in modules such as command, "+
			"shell, raw and script: %s", task.Action, value.Str(raw)).WithHint("Write each argument as name=value, with quotes around a value that has spaces.")
	}
	task.Args.Delete(rawParams)
	task.InlineTemplate = raw
	if !l.Settings.Dialect.ArgumentTemplatesCombine {
		task.ArgsTemplate = nil
	}
	return nil
}

// HasUnnamedArgs reports whether a template may bring arguments that Args doesn't list.
func (t *Task) HasUnnamedArgs() bool { return t.ArgsTemplate != nil || t.InlineTemplate != nil }
