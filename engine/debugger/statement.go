package debugger

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"goplay/internal/base/value"
)

// edit changes a copy of a list or a dict. Values are shared with other hosts, so none is changed in place.
type edit func(container value.Value) (value.Value, error)

// execute runs an assignment, a `del`, a call that changes something, or an expression, whose value it returns.
func (s *session) execute(line string) (string, error) {
	if target, isDel := strings.CutPrefix(line, "del "); isDel {
		return "", s.changeItem(target, deleting)
	}
	if sides := split(line, '='); len(sides) == 2 {
		return "", s.assign(sides[0], sides[1])
	}
	name, trailers := chain(line)
	if n := len(trailers); n >= 2 && trailers[n-1][0] == '(' && slices.Contains([]string{".update", ".append", ".pop"}, trailers[n-2]) {
		args, err := s.arguments(trailers[n-1])
		if err != nil {
			return "", err
		}
		return "", s.change(name, trailers[:n-2], calling(trailers[n-2], args))
	}
	if name == "print" && len(trailers) == 1 && trailers[0][0] == '(' {
		args, err := s.arguments(trailers[0])
		var words []string
		for _, arg := range args {
			words = append(words, value.Str(withoutViews(arg)))
		}
		return strings.Join(words, " "), err
	}
	v, err := s.evaluate(line)
	if v == nil {
		return "", err
	}
	if _, isObject := v.(*object); !isObject {
		v = withoutViews(v)
	}
	return value.Repr(v), err
}

func (s *session) assign(target, expression string) error {
	target, adds := strings.CutSuffix(strings.TrimSpace(target), "+")
	if adds {
		expression = target + "+" + expression
	}
	v, err := s.evaluate(expression)
	if err != nil {
		return err
	}
	if _, isObject := v.(value.Object); isObject {
		return raised("TypeError", "only plain data can be assigned")
	}
	if name, trailers := chain(target); name == "task" && slices.Equal(trailers, []string{".args"}) {
		return s.change(name, trailers, func(value.Value) (value.Value, error) { return v, nil })
	}
	return s.changeItem(target, func(key value.Value) edit { return setting(key, v) })
}

// changeItem changes what holds the last subscript of target.
func (s *session) changeItem(target string, by func(key value.Value) edit) error {
	name, trailers := chain(target)
	if len(trailers) == 0 || trailers[len(trailers)-1][0] != '[' {
		return errReadOnly
	}
	key, err := s.subscript(trailers[len(trailers)-1])
	if err != nil {
		return err
	}
	return s.change(name, trailers[:len(trailers)-1], by(key))
}

var errReadOnly = raised("TypeError", "goplay's debugger can change only task.args and task_vars")

// change applies an edit at the end of a chain of subscripts.
func (s *session) change(name string, trailers []string, apply edit) error {
	ofArgs := name == "task" && len(trailers) > 0 && trailers[0] == ".args"
	if ofArgs {
		trailers = trailers[1:]
	} else if name != "task_vars" {
		return errReadOnly
	}
	for _, trailer := range slices.Backward(trailers) {
		key, err := s.subscript(trailer)
		if err != nil {
			return err
		}
		apply = within(key, apply)
	}
	if !ofArgs {
		return s.changeVariables(apply)
	}
	changed, err := apply(s.args.Copy())
	args, isDict := changed.(*value.Dict)
	if err != nil || !isDict {
		return cmp.Or(err, raised("TypeError", "task.args has to be a dict"))
	}
	s.args = args
	return nil
}

// changeVariables lays over the scope whatever the edit leaves different. A variable that it removes is undefined.
func (s *session) changeVariables(apply edit) error {
	before := &value.Dict{}
	for _, name := range s.scope.Names() {
		v, _ := s.scope.Lookup(name)
		before.Put(name, v)
	}
	edited, err := apply(before)
	if err != nil {
		return err
	}
	after, changes := edited.(*value.Dict), &value.Dict{}
	for name, v := range after.Named() {
		if old, had := before.Get(name); !had || !reflect.DeepEqual(old, v) {
			changes.Put(name, v)
		}
	}
	for name := range before.Named() {
		if !after.Has(name) {
			changes.Put(name, &value.Undefined{Message: "'" + name + "' is undefined", Name: name})
		}
	}
	s.scope = s.scope.With(changes)
	return nil
}

func within(key value.Value, inner edit) edit {
	return func(container value.Value) (value.Value, error) {
		item, err := itemOf(container, key)
		if err == nil {
			item, err = inner(item)
		}
		if err != nil {
			return nil, err
		}
		return setting(key, item)(container)
	}
}

func setting(key, v value.Value) edit {
	return func(container value.Value) (value.Value, error) {
		switch container := container.(type) {
		case *value.Dict:
			changed := container.Copy()
			changed.Put(key, v)
			return changed, nil
		case *value.List:
			at, err := indexInto(container.Items, key)
			if err != nil {
				return nil, err
			}
			items := slices.Clone(container.Items)
			items[at] = v
			return value.NewList(items...), nil
		}
		return nil, raised("TypeError", fmt.Sprintf("'%s' object does not support item assignment", value.TypeName(container)))
	}
}

func deleting(key value.Value) edit {
	return func(container value.Value) (value.Value, error) {
		if _, err := itemOf(container, key); err != nil {
			return nil, err
		}
		switch container := container.(type) {
		case *value.Dict:
			changed := container.Copy()
			changed.Delete(key)
			return changed, nil
		case *value.List:
			at, _ := indexInto(container.Items, key) // itemOf has found it
			return value.NewList(slices.Delete(slices.Clone(container.Items), at, at+1)...), nil
		}
		return nil, raised("TypeError", fmt.Sprintf("'%s' object doesn't support item deletion", value.TypeName(container)))
	}
}

func calling(method string, args []value.Value) edit {
	return func(container value.Value) (value.Value, error) {
		if len(args) != 1 {
			return nil, raised("TypeError", method[1:]+"() takes one argument here")
		}
		dict, isDict := container.(*value.Dict)
		list, isList := container.(*value.List)
		more, givesDict := args[0].(*value.Dict)
		switch {
		case method == ".pop":
			return deleting(args[0])(container)
		case method == ".update" && isDict && givesDict:
			return dict.Copy().Update(more), nil
		case method == ".append" && isList:
			return value.NewList(append(slices.Clone(list.Items), args[0])...), nil
		}
		return nil, raised("TypeError", fmt.Sprintf("%s() doesn't fit a %s and a %s", method[1:], value.TypeName(container), value.TypeName(args[0])))
	}
}
