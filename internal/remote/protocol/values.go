package protocol

import (
	"errors"
	"fmt"
	"math/big"
	"time"

	"github.com/tinylib/msgp/msgp"

	"goplay/internal/base/value"
)

const (
	// A byte on the wire can become a value of dozens, so a size limit alone would not bound memory.
	maxValues = 8_000_000
	maxDepth  = 500
	// maxDigits is Python's own limit on an integer's text, whose conversion takes quadratic time.
	maxDigits = 4300
)

var errTooDeep = fmt.Errorf("a task's arguments or result may nest at most %d deep", maxDepth)

// appendValue writes v as MessagePack, normalised as JSON would normalise it. Binary holds a big integer's digits.
func appendValue(out []byte, v value.Value, depth int) ([]byte, error) {
	if depth > maxDepth {
		return nil, errTooDeep
	}
	if text, ok := value.AsString(v); ok {
		return msgp.AppendString(out, text), nil
	}
	if items, ok := value.AsItems(v); ok {
		return appendItems(out, items, depth)
	}
	switch v := v.(type) {
	case nil:
		return msgp.AppendNil(out), nil
	case bool:
		return msgp.AppendBool(out, v), nil
	case int:
		return msgp.AppendInt(out, v), nil
	case *big.Int:
		return msgp.AppendBytes(out, v.Append(nil, 10)), nil
	case float64:
		return msgp.AppendFloat64(out, v), nil
	case value.Bytes:
		return msgp.AppendString(out, string(v)), nil
	case value.Date, value.DateTime:
		return msgp.AppendString(out, isoText(v)), nil
	case *value.Vaulted:
		text, err := v.Open()
		return msgp.AppendString(out, text), err
	case *value.Dict:
		return appendDict(out, v, depth)
	case *value.Undefined:
		return nil, errors.New(v.Message)
	}
	return nil, fmt.Errorf("a value of type %T can't pass between the controller and a module", v)
}

// isoText is Python's isoformat, which differs from str only in the separator.
func isoText(moment value.Value) string {
	text := []byte(value.Str(moment))
	if len(text) > len(time.DateOnly) {
		text[len(time.DateOnly)] = 'T'
	}
	return string(text)
}

func appendItems(out []byte, items []value.Value, depth int) (_ []byte, err error) {
	out = msgp.AppendArrayHeader(out, uint32(len(items)))
	for _, item := range items {
		if out, err = appendValue(out, item, depth+1); err != nil {
			return nil, err
		}
	}
	return out, nil
}

func appendDict(out []byte, d *value.Dict, depth int) (_ []byte, err error) {
	out = msgp.AppendMapHeader(out, uint32(d.Len()))
	for key, item := range d.All() {
		if out, err = appendValue(msgp.AppendString(out, keyText(key)), item, depth+1); err != nil {
			return nil, err
		}
	}
	return out, nil
}

func keyText(key value.Value) string {
	switch key := key.(type) {
	case nil:
		return "null"
	case bool:
		return fmt.Sprint(key)
	}
	return value.Str(key)
}

type decoder struct {
	rest   []byte
	values int
}

func (d *decoder) value(depth int) (v value.Value, err error) {
	if depth > maxDepth {
		return nil, errTooDeep
	}
	switch msgp.NextType(d.rest) {
	case msgp.NilType:
		d.rest, err = msgp.ReadNilBytes(d.rest)
	case msgp.BoolType:
		v, d.rest, err = msgp.ReadBoolBytes(d.rest)
	case msgp.IntType, msgp.UintType:
		v, d.rest, err = msgp.ReadIntBytes(d.rest)
	case msgp.Float64Type:
		v, d.rest, err = msgp.ReadFloat64Bytes(d.rest)
	case msgp.BinType:
		return d.bigInt()
	case msgp.ArrayType:
		return d.list(depth)
	case msgp.MapType:
		return d.dict(depth)
	default:
		v, d.rest, err = msgp.ReadStringBytes(d.rest)
	}
	return v, err
}

func (d *decoder) bigInt() (v value.Value, err error) {
	var digits []byte
	if digits, d.rest, err = msgp.ReadBytesZC(d.rest); err != nil || len(digits) > maxDigits {
		return nil, fmt.Errorf("an integer may have at most %d digits", maxDigits)
	}
	n := new(big.Int)
	if err := n.UnmarshalText(digits); err != nil {
		return nil, err
	}
	if n.IsInt64() {
		return int(n.Int64()), nil
	}
	return n, nil
}

// size reads a container's header, and checks its claim before anything is allocated for it.
func (d *decoder) size(header func([]byte) (uint32, []byte, error), valuesEach int) (int, error) {
	size, rest, err := header(d.rest)
	if err != nil {
		return 0, err
	}
	if d.rest = rest; int64(size) > int64(len(rest)) {
		return 0, msgp.ErrShortBytes
	}
	if d.values += 1 + int(size)*valuesEach; d.values > maxValues {
		return 0, errTooLarge
	}
	return int(size), nil
}

func (d *decoder) list(depth int) (*value.List, error) {
	size, err := d.size(msgp.ReadArrayHeaderBytes, 1)
	items := make([]value.Value, size)
	for i := 0; i < size && err == nil; i++ {
		items[i], err = d.value(depth + 1)
	}
	return value.NewList(items...), err
}

func (d *decoder) dict(depth int) (*value.Dict, error) {
	size, err := d.size(msgp.ReadMapHeaderBytes, 2)
	dict := value.NewDict(size)
	for i := 0; i < size && err == nil; i++ {
		var key string
		var item value.Value
		if key, d.rest, err = msgp.ReadStringBytes(d.rest); err == nil {
			item, err = d.value(depth + 1)
			dict.Put(key, item)
		}
	}
	return dict, err
}

func encodeDict(d *value.Dict) ([]byte, error) {
	body, err := appendDict(make([]byte, 0, 1024), d, 0)
	if len(body) > MaxMessage {
		return nil, errTooLarge
	}
	return body, err
}

func decodeDict(body []byte) (*value.Dict, error) {
	d, err := (&decoder{rest: body}).dict(0)
	if err != nil {
		return nil, err
	}
	return d, nil
}

// Normalize returns d as the other side would receive it, so that a module gives the same result in this process.
func Normalize(d *value.Dict) (*value.Dict, error) {
	body, err := encodeDict(d)
	if err != nil {
		return nil, err
	}
	return decodeDict(body)
}
