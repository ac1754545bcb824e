package py

import (
	"cmp"
	"math/big"
	"slices"

	"goplay/internal/base/value"
)

// specialMethod finds the few double-underscore methods that templates call, for want of an operator.
func specialMethod(receiver value.Value, name string) Method {
	_, isDict := receiver.(*value.Dict)
	_, isList := receiver.(*value.List)
	_, isInt := AsBig(receiver)
	switch {
	case name == "__setitem__" && (isDict || isList):
		return setItem
	case name == "__delitem__" && (isDict || isList):
		return func(v value.Value, args Args) (value.Value, error) {
			_, err := CallMethod(v, "pop", args)
			return nil, err
		}
	case name == "__len__" && IsIterable(receiver):
		return func(v value.Value, _ Args) (value.Value, error) { return Len(v) }
	case name == "__contains__" && IsIterable(receiver):
		return withOperand(func(v, item value.Value) (value.Value, error) { return Contains(v, item) })
	case name == "__getitem__" && IsIterable(receiver):
		return withOperand(strictItem)
	case isInt && slices.Contains([]string{"__and__", "__or__", "__xor__", "__lshift__", "__rshift__"}, name):
		return withOperand(func(a, b value.Value) (value.Value, error) { return bitwise(name, a, b) })
	}
	return nil
}

func withOperand(run func(receiver, operand value.Value) (value.Value, error)) Method {
	return func(receiver value.Value, args Args) (value.Value, error) {
		var operand value.Value
		if err := args.Bind("value", &operand); err != nil {
			return nil, err
		}
		return run(receiver, operand)
	}
}

// strictItem is Python's v[key], where a missing key is an error.
func strictItem(v, key value.Value) (value.Value, error) {
	item, found, err := Item(v, key)
	if !found && err == nil {
		err = cmp.Or(Defined(v, key), Errorf("KeyError", "%s", value.Repr(key)))
	}
	return item, err
}

func setItem(v value.Value, args Args) (value.Value, error) {
	var key, item value.Value
	if err := args.Bind("key", &key, "value", &item); err != nil {
		return nil, err
	}
	if err := cmp.Or(Hashable(key), refuseCycle(v, item)); err != nil {
		return nil, err
	}
	switch v := v.(type) {
	case *value.Dict:
		v.Put(key, item)
	case *value.List:
		if _, found, _ := Item(v, key); !found {
			return nil, Errorf("IndexError", "list assignment index out of range")
		}
		at, _ := AsInt(key)
		items := slices.Clone(v.Items)
		items[(at+len(items))%len(items)] = item
		v.Replace(items)
	}
	return nil, nil
}

func bitwise(name string, a, b value.Value) (value.Value, error) {
	x, _ := AsBig(a)
	y, ok := AsBig(b)
	if !ok {
		return nil, unsupported(name, a, b)
	}
	if name == "__lshift__" || name == "__rshift__" {
		if y.Sign() < 0 {
			return nil, ValueErrorf("negative shift count")
		}
		factor, err := Pow(2, b)
		if err != nil {
			return nil, err
		} else if name == "__lshift__" {
			return Mul(a, factor)
		}
		return FloorDiv(a, factor)
	}
	result := new(big.Int)
	switch name {
	case "__and__":
		result.And(x, y)
	case "__or__":
		result.Or(x, y)
	default:
		result.Xor(x, y)
	}
	return FromBig(result), nil
}
