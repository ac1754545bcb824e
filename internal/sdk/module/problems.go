package module

import (
	"fmt"
	"slices"
	"strings"

	"goplay/internal/base/dialect"
	"goplay/internal/base/value"
)

// Problems lists everything that is wrong with args, where Bind stops at the first thing.
func Problems(spec *Spec, args *value.Dict, d *dialect.Dialect, getenv func(string) string) (problems []string) {
	b := binder{dialect: d, getenv: getenv, expand: func(path string) string { return path }, problems: &problems}
	_ = b.bindLevel(spec.Params, &spec.Rules, value.Plain(args).(*value.Dict), nil) // every error is in problems
	if len(b.unknown) > 0 {
		names, aliases := b.supportedNames()
		supported := strings.Join(names, ", ")
		if len(aliases) > 0 {
			supported += " (" + strings.Join(aliases, ", ") + ")"
		}
		slices.Sort(b.unknown)
		problems = append(problems, fmt.Sprintf("%s. Supported parameters include: %s.", strings.Join(slices.Compact(b.unknown), ", "), supported))
	}
	return problems
}

// stopsAt reports whether binding ends with err.
func (b *binder) stopsAt(err error, within []string) bool {
	if err != nil && b.problems != nil {
		*b.problems = append(*b.problems, foundIn(err, within).Error())
		return false
	}
	return err != nil
}
