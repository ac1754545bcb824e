package yaml

import (
	"fmt"
	"slices"
	"strings"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/internal/py/pybase64"
)

// Aliases share their value, but whatever later walks the document pays for each use. So a document may expand to
// this many nodes (32 bytes of text count as one), plus some for each byte of its source.
const (
	baseExpansion    = 1_000_000
	expansionPerByte = 4
)

// builder turns nodes into values.
type builder struct {
	Options
	anchors         map[*node]*anchored
	size, sizeLimit int
}

type anchored struct {
	value value.Value
	size  int
	done  bool
}

func newBuilder(text []byte, options Options) *builder {
	return &builder{Options: options, sizeLimit: baseExpansion + expansionPerByte*len(text)}
}

func (b *builder) pos(n *node) diag.Pos { return n.start.in(b.File) }

func (b *builder) fail(n *node, format string, args ...any) *diag.Error {
	return syntaxError(b.pos(n), fmt.Sprintf(format, args...))
}

func (b *builder) build(n *node, unsafe bool) (value.Value, error) {
	if n.kind == aliasNode {
		return b.alias(n, unsafe)
	}
	if n.anchor == "" {
		return b.construct(n, unsafe)
	}
	if b.anchors == nil {
		b.anchors = map[*node]*anchored{}
	}
	anchor, before := &anchored{}, b.size
	b.anchors[n] = anchor
	v, err := b.construct(n, unsafe)
	*anchor = anchored{v, b.size - before, true}
	return v, err
}

func (b *builder) alias(n *node, unsafe bool) (value.Value, error) {
	anchor := b.anchors[n.children[0]]
	if anchor == nil {
		return b.build(n.children[0], unsafe)
	}
	if !anchor.done {
		return nil, b.fail(n, "the alias *%s is inside the value that it names", n.text)
	}
	if b.size += anchor.size; b.size > b.sizeLimit {
		return nil, b.fail(n, "aliases expand this document to more than %d values", b.sizeLimit)
	}
	if unsafe {
		return value.MarkUnsafe(anchor.value), nil
	}
	return anchor.value, nil
}

func (b *builder) construct(n *node, unsafe bool) (value.Value, error) {
	b.size += 1 + len(n.text)/32
	tag := n.tag
	if tag == unspecificTag {
		tag = ""
	}
	if tag == "!unsafe" && b.Vault != nil {
		if n.kind == scalarNode {
			return value.Unsafe(n.text), nil
		}
		tag, unsafe = "", true
	}
	if n.kind == scalarNode {
		return b.scalar(n, tag, unsafe)
	}
	switch isMap := n.kind == mappingNode; {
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

func (b *builder) unknownTag(n *node) error {
	return b.fail(n, "could not determine a constructor for the tag '%s'", strings.Replace(n.tag, "!!", standardTags, 1))
}

func (b *builder) sequence(n *node, unsafe bool) (list *value.List, err error) {
	list = &value.List{Items: make([]value.Value, len(n.children)), Pos: b.pos(n)}
	for i, child := range n.children {
		if list.Items[i], err = b.build(child, unsafe); err != nil {
			return nil, err
		}
	}
	return list, nil
}

func (b *builder) pairs(n *node, unsafe bool) (value.Value, error) {
	list, err := b.sequence(n, unsafe)
	if err != nil {
		return nil, err
	}
	for i, item := range list.Items {
		pair, _ := item.(*value.Dict)
		if pair.Len() != 1 {
			return nil, b.fail(n.children[i], "expected a mapping of length 1")
		}
		key, v := pair.At(0)
		list.Items[i] = value.Tuple{key, v}
	}
	return list, nil
}

func isMergeKey(n *node) bool {
	return n.kind == scalarNode && (n.text == "<<" && n.isImplicit() || n.tag == "!!merge")
}

func (b *builder) mapping(n *node, unsafe bool) (*value.Dict, error) {
	own := value.NewDict(len(n.children) / 2)
	var merged *value.Dict
	for i := 0; i+1 < len(n.children); i += 2 {
		keyNode, valueNode := n.children[i], n.children[i+1]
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

func (b *builder) store(d *value.Dict, key, v value.Value, mapping, keyNode *node) error {
	before := d.Len()
	if d.PutAt(key, v, b.pos(keyNode)); d.Len() > before || b.Warn == nil && !b.RefuseDuplicates {
		return nil
	}
	message := fmt.Sprintf("While constructing a mapping from %s, line %d, column %d, found a duplicate dict key (%s).",
		b.File, b.pos(mapping).Line, b.pos(mapping).Column, value.Str(key))
	if b.RefuseDuplicates {
		return b.fail(keyNode, "%s", message)
	}
	b.Warn(b.pos(keyNode), message+" Using last defined value only.")
	return nil
}

// merge applies a << key. Of several sources, the first wins.
func (b *builder) merge(into *value.Dict, sources value.Value, n *node) (*value.Dict, error) {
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

func (b *builder) key(n *node, unsafe bool) (value.Value, error) {
	if n.kind == scalarNode && n.isImplicit() && n.anchor == "" && !unsafe && !mayBeTyped(n.text) {
		b.size++
		return n.text, nil // the common case, without a Literal to throw away
	}
	key, err := b.build(n, unsafe)
	switch key := key.(type) {
	case *value.Vaulted:
		text, err := key.Open() // a key is found by its text
		return &value.Literal{Text: text, Pos: key.Pos, Tainted: true, Secret: key}, err
	case *value.Dict:
		return nil, b.fail(n, "found unacceptable key (unhashable type: 'dict')").WithHint(quoteTemplateHint)
	case *value.List:
		return nil, b.fail(n, "found unacceptable key (unhashable type: 'list')")
	}
	return key, err
}

func (b *builder) text(n *node, unsafe bool) value.Value {
	if unsafe {
		return value.Unsafe(n.text)
	}
	if !b.Trusted {
		return n.text
	}
	literal := value.Trusted(n.text, b.pos(n))
	literal.Style = n.style
	return literal
}

func (b *builder) scalar(n *node, tag string, unsafe bool) (value.Value, error) {
	switch tag {
	case "":
		if !n.isImplicit() {
			return b.text(n, unsafe), nil
		}
		v, typed, err := resolve(n.text)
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
		return Vaulted(n.text, b.pos(n), b.Vault), nil
	case "!!binary":
		decoded, err := pybase64.Decode(n.text)
		if err != nil {
			return nil, b.fail(n, "failed to decode base64 data: %s", err)
		}
		return value.Bytes(decoded), nil
	case "!!null", "!!bool", "!!int", "!!float", "!!timestamp":
		if v, ok := convert(tag, n.text); ok {
			return v, nil
		}
		return nil, b.fail(n, "%q is not a valid %s", n.text, tag)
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
