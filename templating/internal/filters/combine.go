package filters

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/templating/internal/py"
)

// merger says how combine treats a key that both sides have.
type merger struct {
	recursive bool
	lists     string
}

func combine(_ Context, input Value, args Args) (Value, error) {
	m := merger{lists: "replace"}
	var others []Value
	if err := args.Bind("*", &others, "recursive?", &m.recursive, "list_merge?", &m.lists); err != nil {
		return nil, errors.New("'recursive' and 'list_merge' are the only valid keyword arguments")
	}
	dicts, err := appendFlat(nil, append([]Value{input}, others...), 1, true)
	if err = cmp.Or(err, py.DeepDefined(value.Tuple(dicts))); err != nil || len(dicts) == 0 {
		return value.NewDict(0), err
	}
	if len(dicts) > 1 && !slices.Contains([]string{"replace", "keep", "append", "prepend", "append_rp", "prepend_rp"}, m.lists) {
		return nil, errors.New("merge_hash: 'list_merge' argument can only be equal to 'replace', 'keep', 'append', 'prepend', 'append_rp' or 'prepend_rp'")
	}
	// Ansible merges from the right, which shows when a key holds a dict, then something else, then a dict.
	result := dicts[len(dicts)-1]
	for _, earlier := range slices.Backward(dicts[:len(dicts)-1]) {
		base, baseOK, baseErr := py.AsDict(earlier)
		over, overOK, err := py.AsDict(result)
		if err = cmp.Or(baseErr, err); err != nil || !baseOK || !overOK {
			return nil, cmp.Or(err, fmt.Errorf("failed to combine variables, expected dicts but got a '%s' and a '%s'",
				value.TypeName(earlier), value.TypeName(result)))
		}
		result = m.merge(base, over)
	}
	return result, nil
}

func (m merger) merge(base, over *value.Dict) *value.Dict {
	if base.Len() == 0 || value.Equal(base, over) {
		return over.Copy()
	}
	merged := base.Copy()
	for key, v := range over.All() {
		old, _ := base.Find(key)
		switch old := old.(type) {
		case *value.Dict:
			if inner, ok := v.(*value.Dict); ok && m.recursive {
				v = m.merge(old, inner)
			}
		case *value.List:
			if inner, ok := v.(*value.List); ok && m.lists != "replace" {
				v = value.NewList(m.mergeLists(old.Items, inner.Items)...)
			}
		}
		merged.Put(key, v)
	}
	return merged
}

func (m merger) mergeLists(old, added []Value) []Value {
	order, removePresent := strings.CutSuffix(m.lists, "_rp")
	old = slices.Clone(old)
	if removePresent {
		old = slices.DeleteFunc(old, membersOf(added).has)
	}
	switch order {
	case "append":
		return append(old, added...)
	case "prepend":
		return slices.Concat(added, old)
	}
	return old
}
