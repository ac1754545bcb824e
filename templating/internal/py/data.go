package py

import "goplay/internal/base/value"

// Data returns v as plain data: mappings become dicts, and ranges and views become lists. Undefined is an error.
// What holds none of those is returned as it is.
func Data(v value.Value) (value.Value, error) {
	plain, _, err := dataWalk{}.data(v, 0)
	return plain, err
}

// SealedData is Data for those who can write a secret encrypted: one that can't be opened is a *value.Vaulted in it.
func SealedData(v value.Value) (value.Value, error) {
	plain, _, err := dataWalk{keepSealed: true}.data(v, 0)
	return plain, err
}

// SealedSecret returns the secret that u stands for because it can't be opened, or nil.
func SealedSecret(u *value.Undefined) *value.Vaulted {
	if cause, ok := u.Cause.(interface{ Sealed() *value.Vaulted }); ok {
		return cause.Sealed()
	}
	return nil
}

type dataWalk struct{ keepSealed bool }

// maxNesting stops a walk through a list that was appended to itself.
const maxNesting = 1000

func (w dataWalk) data(v value.Value, depth int) (plain value.Value, changed bool, err error) {
	if depth > maxNesting {
		return nil, false, Errorf("RecursionError", "a value is nested more than %d deep", maxNesting)
	}
	switch v := v.(type) {
	case *value.Undefined:
		if secret := SealedSecret(v); secret != nil && w.keepSealed {
			return secret, true, nil
		}
		return nil, false, &UndefinedError{v}
	case *value.List:
		items, changed, err := w.items(v.Items, depth)
		if !changed {
			return v, false, err
		}
		return value.NewList(items...), true, err
	case value.Tuple:
		items, changed, err := w.items(v, depth)
		return value.Tuple(items), changed, err
	case *value.Dict:
		return w.dict(v, depth)
	case value.Mapping:
		d, _, err := AsDict(v)
		if err != nil {
			return nil, false, err
		}
		plain, _, err = w.dict(d, depth)
		return plain, true, err
	case NamedTuple:
		plain, _, err = w.data(v.items, depth)
		return plain, true, err
	case Range, View:
		items, err := Iterate(v)
		if err == nil {
			items, _, err = w.items(items, depth)
		}
		return value.NewList(items...), true, err
	}
	return v, false, nil
}

func (w dataWalk) items(items []value.Value, depth int) (plain []value.Value, changed bool, err error) {
	plain = items
	for i, item := range items {
		item, differs, err := w.data(item, depth+1)
		if err != nil {
			return nil, false, err
		}
		if differs && !changed {
			plain, changed = append([]value.Value(nil), items...), true
		}
		if differs {
			plain[i] = item
		}
	}
	return plain, changed, nil
}

func (w dataWalk) dict(d *value.Dict, depth int) (value.Value, bool, error) {
	plain := d
	for key, item := range d.All() {
		item, differs, err := w.data(item, depth+1)
		if err != nil {
			return nil, false, err
		}
		if differs && plain == d {
			plain = d.Copy()
		}
		if differs {
			plain.Put(key, item)
		}
	}
	return plain, plain != d, nil
}
