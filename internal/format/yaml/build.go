package yaml

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	goyaml "go.yaml.in/yaml/v4"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
)

// Aliases share their value, but whatever later walks the document pays for each use. So a document may expand to
// this many nodes (32 bytes of text count as one), plus some for each byte of its source.
const (
	baseExpansion    = 1_000_000
	expansionPerByte = 4
	maxDepth         = 500
)

// builder turns the library's nodes into values.
type builder struct {
	Options
	anchors         map[*goyaml.Node]*anchored
	size, sizeLimit int
	depth           int
}

type anchored struct {
	value value.Value
	size  int
	done  bool
}

func newBuilder(text []byte, options Options) *builder {
	return &builder{Options: options, sizeLimit: baseExpansion + expansionPerByte*len(text)}
}

func (b *builder) pos(n *goyaml.Node) diag.Pos {
	return diag.Pos{File: b.File, Line: int32(n.Line), Column: int32(n.Column)}
}

func (b *builder) fail(n *goyaml.Node, format string, args ...any) *diag.Error {
	return syntaxError(b.pos(n), fmt.Sprintf(format, args...))
}

func (b *builder) build(n *goyaml.Node, unsafe bool) (value.Value, error) {
	if n.Kind == goyaml.AliasNode {
		return b.alias(n, unsafe)
	}
	if n.Anchor == "" {
		return b.construct(n, unsafe)
	}
	if b.anchors == nil {
		b.anchors = map[*goyaml.Node]*anchored{}
	}
	anchor, before := &anchored{}, b.size
	b.anchors[n] = anchor
	v, err := b.construct(n, unsafe)
	*anchor = anchored{v, b.size - before, true}
	return v, err
}

func (b *builder) alias(n *goyaml.Node, unsafe bool) (value.Value, error) {
	anchor := b.anchors[n.Alias]
	if anchor == nil {
		return b.build(n.Alias, unsafe)
	}
	if !anchor.done {
		return nil, b.fail(n, "the alias *%s is inside the value that it names", n.Value)
	}
	if b.size += anchor.size; b.size > b.sizeLimit {
		return nil, b.fail(n, "aliases expand this document to more than %d values", b.sizeLimit)
	}
	if unsafe {
		return value.MarkUnsafe(anchor.value), nil
	}
	return anchor.value, nil
}

func explicitTag(n *goyaml.Node) string {
	if n.Style&goyaml.TaggedStyle != 0 {
		return n.Tag
	}
	return ""
}

func (b *builder) construct(n *goyaml.Node, unsafe bool) (value.Value, error) {
	b.size += 1 + len(n.Value)/32
	tag := explicitTag(n)
	if tag == "!unsafe" && b.Vault != nil {
		if n.Kind == goyaml.ScalarNode {
			return value.Unsafe(n.Value), nil
		}
		tag, unsafe = "", true
	}
	if n.Kind == goyaml.ScalarNode {
		return b.scalar(n, tag, unsafe)
	}
	if b.depth++; b.depth > maxDepth {
		return nil, b.fail(n, "values are nested more than %d deep", maxDepth)
	}
	defer func() { b.depth-- }()
	switch isMap := n.Kind == goyaml.MappingNode; {
	case isMap && (tag == "" || tag == "!!map" || tag == "!!python/dict"):
		return b.mapping(n, unsafe)
	case isMap && tag == "!!set":
		d, err := b.mapping(n, unsafe)
		if err != nil {
			return nil, err
		}
		members := &value.List{Pos: d.Pos}
		for key := range d.All() {
			members.Items = append(members.Items, key)
		}
		return members, nil
	case !isMap && (tag == "" || tag == "!!seq"):
		return b.sequence(n, unsafe)
	case !isMap && (tag == "!!omap" || tag == "!!pairs"):
		return b.pairs(n, unsafe)
	}
	return nil, b.unknownTag(n)
}

func (b *builder) unknownTag(n *goyaml.Node) error {
	return b.fail(n, "could not determine a constructor for the tag '%s'", strings.Replace(n.Tag, "!!", "tag:yaml.org,2002:", 1))
}

func (b *builder) sequence(n *goyaml.Node, unsafe bool) (list *value.List, err error) {
	list = &value.List{Items: make([]value.Value, len(n.Content)), Pos: b.pos(n)}
	for i, child := range n.Content {
		if list.Items[i], err = b.build(child, unsafe); err != nil {
			return nil, err
		}
	}
	return list, nil
}

func (b *builder) pairs(n *goyaml.Node, unsafe bool) (value.Value, error) {
	list, err := b.sequence(n, unsafe)
	if err != nil {
		return nil, err
	}
	for i, item := range list.Items {
		pair, _ := item.(*value.Dict)
		if pair.Len() != 1 {
			return nil, b.fail(n.Content[i], "expected a mapping of length 1")
		}
		key, v := pair.At(0)
		list.Items[i] = value.Tuple{key, v}
	}
	return list, nil
}

func isMergeKey(n *goyaml.Node) bool {
	return n.Kind == goyaml.ScalarNode && (n.Value == "<<" && n.Style == 0 || explicitTag(n) == "!!merge")
}

func (b *builder) mapping(n *goyaml.Node, unsafe bool) (*value.Dict, error) {
	own := value.NewDict(len(n.Content) / 2)
	var merged *value.Dict
	for i := 0; i+1 < len(n.Content); i += 2 {
		keyNode, valueNode := n.Content[i], n.Content[i+1]
		var key value.Value
		var err error
		if !isMergeKey(keyNode) {
			if key, err = b.key(keyNode, unsafe); err != nil {
				return nil, err
			}
		}
		v, err := b.build(valueNode, unsafe)
		if err != nil {
			return nil, err
		}
		if isMergeKey(keyNode) {
			merged, err = b.merge(merged, v, valueNode)
		} else {
			err = b.store(own, key, v, n, keyNode)
		}
		if err != nil {
			return nil, err
		}
	}
	if merged != nil {
		own = merged.Update(own)
	}
	own.Pos = b.pos(n)
	return own, nil
}

func (b *builder) store(d *value.Dict, key, v value.Value, mapping, keyNode *goyaml.Node) error {
	before := d.Len()
	if d.PutAt(key, v, b.pos(keyNode)); d.Len() > before || b.Warn == nil && !b.RefuseDuplicates {
		return nil
	}
	message := fmt.Sprintf("While constructing a mapping from %s, line %d, column %d, found a duplicate dict key (%s).",
		b.File, mapping.Line, mapping.Column, value.Str(key))
	if b.RefuseDuplicates {
		return b.fail(keyNode, "%s", message)
	}
	b.Warn(b.pos(keyNode), message+" Using last defined value only.")
	return nil
}

// merge applies a << key. Of several sources, the first wins.
func (b *builder) merge(into *value.Dict, sources value.Value, n *goyaml.Node) (*value.Dict, error) {
	if into == nil {
		into = value.NewDict(0)
	}
	items, isList := value.AsItems(sources)
	if !isList {
		items = []value.Value{sources}
	}
	for _, item := range slices.Backward(items) {
		source, ok := item.(*value.Dict)
		if !ok {
			return nil, b.fail(n, "expected a mapping or list of mappings for merging, but found %s", value.TypeName(item))
		}
		into.Update(source)
	}
	return into, nil
}

func (b *builder) key(n *goyaml.Node, unsafe bool) (value.Value, error) {
	if n.Kind == goyaml.ScalarNode && n.Style == 0 && n.Anchor == "" && !unsafe && !mayBeTyped(n.Value) {
		b.size++
		return n.Value, nil // the common case, without a Literal to throw away
	}
	key, err := b.build(n, unsafe)
	switch key.(type) {
	case *value.Dict:
		return nil, b.fail(n, "found unacceptable key (unhashable type: 'dict')").WithHint(quoteTemplateHint)
	case *value.List:
		return nil, b.fail(n, "found unacceptable key (unhashable type: 'list')")
	}
	return key, err
}

func (b *builder) text(n *goyaml.Node, unsafe bool) value.Value {
	if unsafe {
		return value.Unsafe(n.Value)
	}
	if !b.Trusted {
		return n.Value
	}
	literal := value.Trusted(n.Value, b.pos(n))
	switch n.Style &^ goyaml.TaggedStyle {
	case goyaml.SingleQuotedStyle:
		literal.Style = '\''
	case goyaml.DoubleQuotedStyle:
		literal.Style = '"'
	case goyaml.LiteralStyle:
		literal.Style = '|'
	case goyaml.FoldedStyle:
		literal.Style = '>'
	}
	return literal
}

func (b *builder) scalar(n *goyaml.Node, tag string, unsafe bool) (value.Value, error) {
	switch tag {
	case "":
		if n.Style != 0 {
			return b.text(n, unsafe), nil
		}
		v, typed, err := resolve(n.Value)
		if err != nil {
			return nil, b.fail(n, "%s", err).WithHint("Quote the value if it is text.")
		}
		if !typed {
			return b.text(n, unsafe), nil
		}
		return v, nil
	case "!!str", "!!python/unicode":
		return b.text(n, unsafe), nil
	case "!vault", "!vault-encrypted":
		if b.Vault == nil {
			break
		}
		return Vaulted(n.Value, b.pos(n), b.Vault), nil
	case "!!binary":
		decoded, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(n.Value), ""))
		if err != nil {
			return nil, b.fail(n, "failed to decode base64 data: %s", err)
		}
		return value.Bytes(decoded), nil
	case "!!null", "!!bool", "!!int", "!!float", "!!timestamp":
		if v, ok := convert(tag, n.Value); ok {
			return v, nil
		}
		return nil, b.fail(n, "%q is not a valid %s", n.Value, tag)
	}
	return nil, b.unknownTag(n)
}

// Vaulted makes a value that is decrypted by open when it is used. A failure points at pos.
func Vaulted(envelope string, pos diag.Pos, open func(envelope string) (string, error)) *value.Vaulted {
	return &value.Vaulted{Envelope: envelope, Pos: pos, Open: func() (string, error) {
		secret, err := open(envelope)
		if err != nil {
			return "", diag.Errorf(pos, "%w", err)
		}
		return secret, nil
	}}
}
