package playbook

import (
	"slices"
	"strings"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
)

func splitTags(v value.Value, pos diag.Pos) (value.Value, error) {
	switch v := v.(type) {
	case *value.List:
		return v, nil
	case int:
		return value.NewList(v), nil
	}
	text, ok := value.AsString(v)
	if !ok {
		return nil, diag.Syntaxf(pos, "tags must be specified as a list")
	}
	if value.Inspect(v)&value.HoldsTemplate != 0 {
		return value.NewList(v), nil
	}
	tags := value.NewList()
	for tag := range strings.SplitSeq(text, ",") {
		tags.Items = append(tags.Items, strings.TrimSpace(tag))
	}
	return tags, nil
}

// Tags returns the inherited and own tags, sorted. It calls templates only if a tag needs it.
func (c *Context) Tags(templates func() action.Templates) ([]string, error) {
	var tags []string
	for s := c.keywords[Tags]; s != nil; s = s.Outer {
		list := s.Value
		if value.Inspect(list) != 0 {
			var err error
			if list, err = templates().Resolve(list); err != nil {
				return nil, diag.Errorf(s.Pos, "%w", err)
			}
		}
		for _, tag := range value.Listed(list) {
			tags = append(tags, value.Strings(tag)...)
		}
	}
	slices.Sort(tags)
	return slices.Compact(tags), nil
}

// Selected reports whether --tags and --skip-tags let a task with these tags run.
func Selected(tags, only, skip []string) bool {
	tagged := len(tags) > 0 && !slices.Equal(tags, []string{"untagged"})
	if !tagged {
		tags = []string{"untagged"}
	}
	always, never := slices.Contains(tags, "always"), slices.Contains(tags, "never")
	named := func(names []string) bool {
		return slices.ContainsFunc(tags, func(tag string) bool { return slices.Contains(names, tag) })
	}
	all := len(only) == 0 || slices.Contains(only, "all")
	if wanted := always || named(only) || !never && (all || tagged && slices.Contains(only, "tagged")); !wanted {
		return false
	}
	if slices.Contains(skip, "all") {
		return always && !slices.Contains(skip, "always")
	}
	return !named(skip) && (!tagged || !slices.Contains(skip, "tagged"))
}
