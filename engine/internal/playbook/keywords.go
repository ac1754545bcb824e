package playbook

import (
	"slices"
	"strings"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
)

// Keyword is one of the keywords that steps inherit.
type Keyword uint8

// The inherited keywords.
const (
	AnyErrorsFatal Keyword = iota
	Become
	BecomeExe
	BecomeFlags
	BecomeMethod
	BecomeUser
	CheckMode
	Connection
	Debugger
	Diff
	Environment
	IgnoreErrors
	IgnoreUnreachable
	ModuleDefaults
	NoLog
	Port
	RemoteUser
	RunOnce
	Tags
	Throttle
	Timeout
	// A play has none of the following.
	DelegateFacts
	DelegateTo
	When
	// Nor has a role this one.
	Notify
	keywordCount
)

var keywordNames = [keywordCount]string{
	"any_errors_fatal", "become", "become_exe", "become_flags", "become_method", "become_user", "check_mode",
	"connection", "debugger", "diff", "environment", "ignore_errors", "ignore_unreachable", "module_defaults", "no_log",
	"port", "remote_user", "run_once", "tags", "throttle", "timeout", "delegate_facts", "delegate_to", "when", "notify",
}

func (k Keyword) String() string { return keywordNames[k] }

// Accumulates reports whether an inner value of the keyword adds to the outer ones, rather than replacing them.
func (k Keyword) Accumulates() bool {
	return k == Environment || k == ModuleDefaults || k == Tags || k == When
}

// owner says which keys a kind of mapping may hold.
type owner struct {
	name      string
	inherited Keyword // the keywords below this one
	own       []string
}

var (
	commonKeys  = []string{"name", "vars", "collections"}
	taskOptions = []string{"async", "poll", "until", "retries", "delay", "changed_when", "failed_when"}
	playOptions = []string{
		"fact_path", "force_handlers", "gather_facts", "gather_subset", "gather_timeout", "max_fail_percentage", "order",
		"serial", "strategy",
	}
	includeKeys = []string{
		"action", "args", "collections", "debugger", "ignore_errors", "listen", "loop", "loop_control", "name", "no_log",
		"register", "run_once", "tags", "timeout", "vars", "when",
	}

	playOwner = owner{"Play", DelegateFacts, extended(playOptions,
		"handlers", "hosts", "post_tasks", "pre_tasks", "roles", "tasks", "vars_files", "vars_prompt")}
	roleOwner   = owner{"Role", Notify, []string{"role"}}
	blockOwner  = owner{"Block", keywordCount, []string{"block", "rescue", "always"}}
	importOwner = owner{"PlaybookInclude", DelegateFacts, []string{"when"}}
	taskOwner   = owner{"Task", keywordCount, extended(taskOptions,
		"action", "local_action", "args", "loop", "loop_control", "register", "listen", "static")}
)

func (o *owner) has(key string) bool {
	return slices.Contains(keywordNames[:o.inherited], key) || slices.Contains(commonKeys, key) || slices.Contains(o.own, key)
}

func (o *owner) keys() []string { return slices.Concat(keywordNames[:o.inherited], commonKeys, o.own) }

func (o *owner) check(data *value.Dict) error {
	for key := range data.Named() {
		if !o.has(key) {
			return invalidAttribute(data, key, o.name).WithHint(diag.Suggest(key, o.keys()))
		}
	}
	return nil
}

// IsKeyword reports whether name is a keyword of plays, blocks or tasks.
func IsKeyword(name string) bool {
	return playOwner.has(name) || blockOwner.has(name) || taskOwner.has(name)
}

func invalidAttribute(data *value.Dict, key, owner string) *diag.Error {
	return diag.Syntaxf(data.KeyPos(key), "'%s' is not a valid attribute for a %s", key, owner)
}

// Setting is a keyword's value, with the one that it overrides or adds to.
type Setting struct {
	Value value.Value
	// Pos is the place of the task, block, role or play that set it.
	Pos   diag.Pos
	Outer *Setting
}

// Setting returns the innermost value of a keyword, or nil.
func (c *Context) Setting(k Keyword) *Setting { return c.keywords[k] }

// Settings returns every value of a keyword, outermost first.
func (c *Context) Settings(k Keyword) []*Setting {
	var all []*Setting
	for s := c.keywords[k]; s != nil; s = s.Outer {
		all = append(all, s)
	}
	slices.Reverse(all)
	return all
}

func (c *Context) set(k Keyword, v value.Value, pos diag.Pos) {
	c.keywords[k] = &Setting{Value: v, Pos: pos, Outer: c.keywords[k]}
}

// inherit returns the context inside data, which is a play, a role's entry, a block or a task.
func (l *Loader) inherit(c Context, data *value.Dict, upTo Keyword) (Context, error) {
	for key, v := range data.Named() {
		index := slices.Index(keywordNames[:upTo], key)
		if index < 0 || v == nil {
			continue
		}
		v, err := l.checkKeyword(&c, Keyword(index), v, data.KeyPos(key))
		if err != nil {
			return c, err
		}
		c.set(Keyword(index), v, data.Pos)
	}
	if names := data.Value("collections"); names != nil {
		c.Collections = c.Play.searching(names)
		if value.Inspect(names)&value.HoldsTemplate != 0 {
			l.warn(data.KeyPos("collections"), `"collections" is not templatable, so its value is used as it is`)
		}
	}
	return c, nil
}

func (l *Loader) checkKeyword(c *Context, k Keyword, v value.Value, pos diag.Pos) (value.Value, error) {
	switch k {
	case Tags:
		return splitTags(v, pos)
	case BecomeUser, BecomeMethod, RemoteUser, Connection, DelegateTo:
		if _, isList := v.(*value.List); isList {
			return nil, diag.Syntaxf(pos, "The field '%s' is supposed to be a string type, however the incoming data structure is a list", k)
		}
	case ModuleDefaults:
		return v, l.checkModuleDefaults(c, v, pos)
	}
	return v, nil
}

func (l *Loader) checkModuleDefaults(c *Context, v value.Value, pos diag.Pos) error {
	for _, item := range value.Listed(v) {
		defaults, ok := item.(*value.Dict)
		if !ok {
			return diag.Syntaxf(pos, "The field 'module_defaults' is supposed to be a dictionary or list of dictionaries, "+
				"the keys of which must be static action, module, or group names. Only the values may contain templates.")
		}
		for name := range defaults.Named() {
			if group, isGroup := strings.CutPrefix(name, "group/"); isGroup {
				if found, warning := l.Catalog.CheckGroup(group); warning != "" {
					l.warn(defaults.KeyPos(name), warning)
				} else if !found {
					return diag.Syntaxf(defaults.KeyPos(name), "could not resolve the module_defaults group %s", group)
				}
			} else if entry, _ := l.Catalog.Resolve(name, c.Collections); entry == nil {
				return diag.Syntaxf(defaults.KeyPos(name), "Could not resolve action %s in module_defaults", name).
					WithHint(diag.Suggest(name, l.Catalog.Names()))
			}
		}
	}
	return nil
}

// readVars reads the `vars` of data.
func (l *Loader) readVars(data *value.Dict, owner string) (*value.Dict, error) {
	var vars *value.Dict
	pos := data.KeyPos("vars")
	switch v := data.Value("vars").(type) {
	case nil:
		return nil, nil
	case *value.Dict:
		vars = v
	case *value.List:
		l.deprecate(pos, "Specifying a list of dictionaries for vars is deprecated in favor of specifying a dictionary.")
		vars = &value.Dict{Pos: v.Pos}
		for _, item := range v.Items {
			part, ok := item.(*value.Dict)
			if !ok {
				return nil, diag.Syntaxf(pos, "Vars in a %s must be specified as a dictionary", owner)
			}
			vars.Update(part)
		}
	default:
		return nil, diag.Syntaxf(pos, "Vars in a %s must be specified as a dictionary", owner)
	}
	for name := range vars.Named() {
		if !value.IsIdentifier(name) {
			return nil, diag.Syntaxf(vars.KeyPos(name), "Invalid variable name in vars specified for %s: '%s' is not a valid variable name", owner, name)
		}
	}
	return vars, nil
}

// enter is inherit, with the mapping's `vars` added.
func (l *Loader) enter(c Context, data *value.Dict, owner string) (Context, *value.Dict, error) {
	vars, err := l.readVars(data, owner)
	if err != nil {
		return c, nil, err
	}
	if vars.Len() > 0 {
		c.Vars = extended(c.Vars, vars)
	}
	c, err = l.inherit(c, data, keywordCount)
	return c, vars, err
}
