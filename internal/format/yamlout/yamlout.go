// Package yamlout writes YAML byte for byte as Ansible does, through PyYAML and libyaml.
//
// Go's YAML libraries indent, quote and fold differently, and a file that differs by a space counts as changed.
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

// Layout says which lists and dicts are written on one line, in brackets.
type Layout int

// The layouts, which are PyYAML's default_flow_style of False, None and True.
const (
	Block Layout = iota
	FlowLeaves
	Flow
)

// Options are those of yaml.dump.
type Options struct {
	Layout                     Layout
	Indent                     int  // 2 to 9; anything else is 2
	Width                      int  // 0 is 80, and below 0 is no limit
	Style                      byte // for every scalar: 0, or one of ' " | >
	LiteralBlocks              bool // text with a line break asks for the | style
	AllowUnicode, SortKeys     bool
	ExplicitStart, ExplicitEnd bool
	LineBreak                  string // "" is "\n"
}

// Dump returns v as one YAML document.
func Dump(v value.Value, options Options) (string, error) {
	root, err := options.represent(v)
	if err != nil {
		return "", err
	}
	if options.Indent < 2 || options.Indent > 9 {
		options.Indent = 2
	}
	if options.Width < 0 {
		options.Width = math.MaxInt
	} else if options.Width <= 2*options.Indent {
		options.Width = 80
	}
	options.LineBreak = cmp.Or(options.LineBreak, "\n")
	e := &emitter{Options: options, margin: -1, afterSpace: true, onlyIndented: true}
	if options.ExplicitStart {
		e.mark("---", spaceBefore)
	}
	e.node(root, asItem)
	if e.startLine(); options.ExplicitEnd || e.openEnded {
		e.mark("...", spaceBefore)
		e.startLine()
	}
	return e.out.String(), nil
}

type kind int

const (
	scalar kind = iota
	sequence
	mapping
)

// node is a value that is ready to be laid out.
type node struct {
	kind     kind
	children []*node // for a mapping, keys and values in turn
	flow     bool

	text  string
	tag   string
	style byte
	typed bool // a number, boolean, date or null, which quotes would turn into text
}

func (o Options) represent(v value.Value) (*node, error) {
	if secret := value.SecretOf(v); secret != nil {
		return &node{text: secret.Envelope, tag: "!vault", style: '|'}, nil
	}
	if text, ok := value.AsString(v); ok {
		if !utf8.ValidString(text) {
			return nil, errors.New("cannot write text that is not UTF-8 as YAML")
		} else if o.LiteralBlocks && strings.ContainsFunc(text, isBreak) {
			return &node{text: text, style: '|'}, nil
		}
		return &node{text: text, style: o.Style}, nil
	}
	if items, ok := value.AsItems(v); ok {
		return o.collection(sequence, items)
	}
	typed := &node{style: o.Style, typed: true}
	switch v := v.(type) {
	case *value.Dict:
		return o.collection(mapping, o.entries(v))
	case value.Bytes:
		var lines strings.Builder
		for chunk := range slices.Chunk([]byte(v), 57) {
			lines.WriteString(base64.StdEncoding.EncodeToString(chunk) + "\n")
		}
		return &node{text: lines.String(), tag: "!!binary", style: '|'}, nil
	case nil:
		typed.text = "null"
	case bool:
		typed.text = strconv.FormatBool(v)
	case float64:
		typed.text = floatText(v)
	case int, *big.Int, value.Date, value.DateTime:
		typed.text = value.Str(v)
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
func (o Options) entries(d *value.Dict) []value.Value {
	pairs := make([][]value.Value, 0, d.Len())
	ordered := o.SortKeys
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

func (o Options) collection(kind kind, items []value.Value) (*node, error) {
	n := &node{kind: kind, children: make([]*node, len(items))}
	isLeaf := true
	for i, item := range items {
		child, err := o.represent(item)
		if err != nil {
			return nil, err
		}
		n.children[i], isLeaf = child, isLeaf && child.kind == scalar && child.style == 0
	}
	n.flow = o.Layout == Flow || o.Layout == FlowLeaves && isLeaf || len(items) == 0
	return n, nil
}
