package inventory

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/templating"
)

// constructor makes variables and groups from expressions over the hosts that earlier sources gave.
type constructor struct {
	*reader
	config *value.Dict
	strict bool
	extra  *value.Dict
	// varsDirs are the folders of the sources before this one, if their variables are asked for.
	varsDirs []string
}

// dictScope offers a dict to templates.
type dictScope struct{ *value.Dict }

func (s dictScope) Lookup(name string) (value.Value, bool) { return s.Get(name) }

func option(config *value.Dict, name string, fallback bool) bool {
	if on, ok := value.AsBool(config.Value(name)); ok {
		return on
	}
	return fallback
}

func (r *reader) readConstructed(from source) error {
	config, err := r.pluginConfig("constructed", from)
	if err != nil {
		return err
	}
	c := constructor{reader: r, config: config, strict: option(config, "strict", false)}
	if options := r.inv.options; options.ExtraVars != nil && option(config, "use_extra_vars", options.Settings.InventoryUseExtraVars) {
		if c.extra, err = options.ExtraVars(); err != nil {
			return err
		}
	}
	if option(config, "use_vars_plugins", false) {
		c.varsDirs = varsDirsOf(r.parsed...)
	}
	for _, h := range r.hostOrder {
		err := c.compose(h)
		if err == nil {
			err = c.group(h)
		}
		if err != nil {
			return fmt.Errorf("failed to parse %s: %w", from.name, err)
		}
	}
	return nil
}

// variablesOf gathers what is known of a host so far. A group that no source has put under all doesn't inherit from it yet.
func (c *constructor) variablesOf(h *Host) (*value.Dict, error) {
	groups, stack := byPrecedence(reach(h.groups, up)), c.inv.newStack(c.graph)
	stack.pushGroups(groups)
	stack.pushGroupFiles(c.varsDirs, groups...)
	short, _, _ := strings.Cut(h.Name, ".")
	stack.push(h.origin, h.vars, value.DictOf("inventory_hostname", h.Name, "inventory_hostname_short", short, "group_names", h.groupNames()))
	stack.pushHostFiles(c.varsDirs, h)
	if cached := c.inv.options.CachedFacts; cached != nil {
		stack.push(cached(h.Name))
	}
	var vars *value.Dict
	for _, layer := range stack.layers {
		vars = c.combine(vars, layer)
	}
	return vars, stack.err
}

func (c *constructor) bind(vars *value.Dict) *templating.Templar {
	return c.inv.options.Templates.Bind(dictScope{vars})
}

// valueOf evaluates an entry of compose, or a key.
func (c *constructor) valueOf(templar *templating.Templar, expression value.Value) (value.Value, error) {
	if !c.inv.options.Settings.Dialect.ComposeRunsLookups {
		text := &value.Literal{Text: "{{" + value.Str(expression) + "}}", Pos: value.PosOf(expression)}
		usage, _ := c.inv.options.Templates.Check(text, false) // evaluating it reports bad syntax
		if len(usage.Lookups) > 0 {
			return nil, diag.Errorf(text.Pos, "The lookup `%s` was found, however lookups were disabled from templating", usage.Lookups[0].Name)
		}
	}
	return evaluate(templar, "{{", expression, "}}")
}

// evaluate puts an expression between delimiters, so that its result has the type that a template's would.
func evaluate(templar *templating.Templar, before string, expression value.Value, after string) (value.Value, error) {
	return templar.Resolve(value.Trusted(before+value.Str(expression)+after, value.PosOf(expression)))
}

func (c *constructor) compose(h *Host) error {
	vars, err := c.variablesOf(h)
	if err != nil {
		return err
	}
	templar := c.bind(c.combine(vars, c.extra))
	composed := value.NewDict(0)
	expressions := c.config.Dict("compose")
	for name, expression := range expressions.Named() {
		v, err := c.valueOf(templar, expression)
		if err == nil {
			composed.PutAt(name, v, expressions.KeyPos(name))
		} else if c.strict {
			return diag.Errorf(diag.Pos{}, "Could not set %s for host %s: %w", name, h.Name, err)
		}
	}
	h.vars = c.combine(h.vars, composed)
	return nil
}

func (c *constructor) group(h *Host) error {
	vars, err := c.variablesOf(h)
	if err != nil {
		return err
	}
	templar := c.bind(vars) // conditions never see the extra variables
	for name, condition := range c.config.Dict("groups").Named() {
		holds, err := evaluate(templar, "{% if ", condition, " %}yes{% endif %}")
		if err != nil && c.strict {
			return diag.Errorf(diag.Pos{}, "Could not add host %s to group %s: %w", h.Name, identifier(name), err)
		}
		if err == nil && value.Truthy(holds) {
			c.join(h, c.exactGroup(identifier(name)))
		}
	}
	templar = c.bind(c.combine(vars, c.extra))
	for _, entry := range value.Listed(c.config.Value("keyed_groups")) {
		rule, _ := entry.(*value.Dict)
		if rule.Len() == 0 {
			return diag.Errorf(value.PosOf(entry), "Invalid keyed group entry, it must be a dictionary: %s", value.Str(entry))
		}
		if err := c.groupByKey(h, templar, rule); err != nil {
			return diag.Errorf(rule.Pos, "%w", err)
		}
	}
	return nil
}

func (c *constructor) groupByKey(h *Host, templar *templating.Templar, rule *value.Dict) error {
	key, err := c.valueOf(templar, rule.Value("key"))
	if err != nil {
		return c.ifStrict("Could not generate group for host %s from %s entry: %w", h.Name, rule.Text("key"), err)
	}
	if _, isText := value.AsString(key); !value.Truthy(key) && (!isText || rule.Value("default_value") == nil) {
		if _, isList := key.(*value.List); isList || value.TypeName(key) == "dict" {
			return nil
		}
		return c.ifStrict("No key or key resulted empty for %s in host %s, invalid entry", rule.Text("key"), h.Name)
	}
	parent, err := templar.Resolve(rule.Value("parent_group"))
	if err != nil {
		return c.ifStrict("Could not generate parent group %s for group %s: %w", rule.Text("parent_group"), value.Str(key), err)
	}
	names, err := c.keyedNames(key, rule)
	for _, name := range names {
		target := c.exactGroup(identifier(name))
		c.join(h, target)
		if value.Truthy(parent) && err == nil {
			err = c.link(c.exactGroup(identifier(value.Str(parent))), target)
		}
	}
	return err
}

func (c *constructor) ifStrict(format string, args ...any) error {
	if c.strict {
		return fmt.Errorf(format, args...)
	}
	return nil
}

func (c *constructor) keyedNames(key value.Value, rule *value.Dict) (names []string, err error) {
	prefix, separator, fallback := rule.Text("prefix"), "_", rule.Value("default_value")
	if rule.Has("separator") {
		separator = rule.Text("separator")
	}
	if fallback != nil && rule.Value("trailing_separator") != nil {
		return nil, errors.New("parameters are mutually exclusive for keyed groups: default_value|trailing_separator")
	}
	orDefault := func(v value.Value) string {
		if text := value.Str(v); text != "" || fallback == nil {
			return text
		}
		return value.Str(fallback)
	}
	if pairs, isDict := key.(*value.Dict); isDict {
		for name, v := range pairs.Named() {
			if text := orDefault(v); text != "" || option(rule, "trailing_separator", true) {
				name += separator + text
			}
			names = append(names, name)
		}
	} else if kind := value.TypeName(key); kind != "str" && kind != "list" {
		return nil, diag.Errorf(diag.Pos{}, "Invalid group name format, expected a string or a list of them or dictionary, got: %s", kind)
	} else {
		for _, item := range value.Listed(key) {
			names = append(names, orDefault(item))
		}
	}
	if prefix != "" || option(c.config, "leading_separator", true) {
		for i := range names {
			names[i] = prefix + separator + names[i]
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" }), nil
}
