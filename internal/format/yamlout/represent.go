package yamlout

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"goplay/internal/base/value"
)

// representer turns values into nodes.
type representer struct {
	Options
	seen    map[any]*node
	anchors int
}

// identityOf returns what two values have in common if they are one object, or nil.
func identityOf(v value.Value) any {
	switch v := v.(type) {
	case *value.List, *value.Dict:
		return v
	case value.Tuple:
		if len(v) > 0 {
			return [2]*value.Value{&v[0], &v[len(v)-1]}
		}
	}
	if secret := value.SecretOf(v); secret != nil {
		return secret
	}
	return nil
}

// node gives the same node for the same object. Anchors are numbered in the order of the second mentions.
func (r *representer) node(v value.Value) (*node, error) {
	identity := identityOf(v)
	if identity == nil || r.Aliased == nil || !r.Aliased(v) {
		return r.represent(v)
	}
	if n := r.seen[identity]; n != nil {
		if n.anchor == "" {
			r.anchors++
			n.anchor = fmt.Sprintf("id%03d", r.anchors)
		}
		return n, nil
	}
	n, err := r.represent(v)
	if r.seen == nil {
		r.seen = map[any]*node{}
	}
	r.seen[identity] = n
	return n, err
}

func (r *representer) represent(v value.Value) (*node, error) {
	if secret := value.SecretOf(v); secret != nil {
		return &node{text: secret.Envelope, tag: "!vault", style: '|'}, nil
	}
	if text, ok := value.AsString(v); ok {
		if !utf8.ValidString(text) {
			return nil, errors.New("cannot write text that is not UTF-8 as YAML")
		}
		if r.AsBlock != nil {
			if block, isBlock := r.AsBlock(text); isBlock {
				return &node{text: block, style: '|'}, nil
			}
		}
		return &node{text: text, style: r.Style}, nil
	}
	if items, ok := value.AsItems(v); ok {
		return r.collection(sequence, items)
	}
	typed := &node{style: r.Style}
	switch v := v.(type) {
	case *value.Dict:
		return r.collection(mapping, r.entries(v))
	case value.Bytes:
		var lines strings.Builder
		for chunk := range slices.Chunk([]byte(v), 57) {
			lines.WriteString(base64.StdEncoding.EncodeToString(chunk) + "\n")
		}
		return &node{text: lines.String(), tag: "!!binary", style: '|'}, nil
	case nil:
		typed.text, typed.typeTag = "null", "!!null"
	case bool:
		typed.text, typed.typeTag = strconv.FormatBool(v), "!!bool"
	case float64:
		typed.text, typed.typeTag = floatText(v), "!!float"
	case int, *big.Int:
		typed.text, typed.typeTag = value.Str(v), "!!int"
	case value.Date, value.DateTime:
		typed.text, typed.typeTag = value.Str(v), "!!timestamp"
	default:
		return nil, fmt.Errorf("cannot represent an object of type %s as YAML", value.TypeName(v))
	}
	return typed, nil
}

func floatText(f float64) string {
	text := value.FloatText(f)
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return text[:len(text)-3] + "." + text[len(text)-3:]
	} else if !strings.Contains(text, ".") {
		return strings.Replace(text, "e", ".0e", 1)
	}
	return text
}

// entries lists keys and values in turn. Keys of mixed types have no order, and keep the one that they came in.
func (r *representer) entries(d *value.Dict) []value.Value {
	pairs := make([][]value.Value, 0, d.Len())
	ordered := r.SortKeys
	for key, v := range d.All() {
		pairs = append(pairs, []value.Value{key, v})
		_, isNumber := numeric(key)
		_, firstIsNumber := numeric(pairs[0][0])
		ordered = ordered && (isNumber && firstIsNumber || value.TypeName(key) == value.TypeName(pairs[0][0]))
	}
	if ordered {
		slices.SortFunc(pairs, func(a, b []value.Value) int {
			x, _ := numeric(a[0])
			y, _ := numeric(b[0])
			return cmp.Or(cmp.Compare(x, y), strings.Compare(value.Str(a[0]), value.Str(b[0])))
		})
	}
	return slices.Concat(pairs...)
}

func numeric(v value.Value) (float64, bool) {
	switch v := v.(type) {
	case bool:
		if v {
			return 1, true
		}
		return 0, true
	case int:
		return float64(v), true
	case *big.Int:
		f, _ := v.Float64()
		return f, true
	case float64:
		return v, true
	}
	return 0, false
}

func (r *representer) collection(kind kind, items []value.Value) (*node, error) {
	n := &node{kind: kind, children: make([]*node, len(items))}
	isLeaf := true
	for i, item := range items {
		child, err := r.node(item)
		if err != nil {
			return nil, err
		}
		n.children[i], isLeaf = child, isLeaf && child.kind == scalar && child.style == 0
	}
	n.flow = r.Layout == Flow || r.Layout == FlowLeaves && isLeaf || len(items) == 0
	return n, nil
}
