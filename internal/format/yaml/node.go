package yaml

type nodeKind uint8

const (
	scalarNode nodeKind = iota
	sequenceNode
	mappingNode
	aliasNode
)

// node is a value as it was written. Its zero value is the empty scalar.
type node struct {
	kind  nodeKind
	style byte // of a scalar: 0 for plain, or one of ' " | >
	start mark
	// tag is empty unless one was written. A standard one begins with "!!".
	tag    string
	anchor string
	// text is a scalar, or the name in an alias.
	text string
	// children are a sequence's items, a mapping's keys and values in turn, or the one node that an alias names.
	children []*node
}

// unspecificTag is a lone "!", which says no more than that the node has a tag.
const unspecificTag = "!"

func (n *node) hasProperties() bool { return n.tag != "" || n.anchor != "" }

// isImplicit reports whether a scalar's type follows from its text.
func (n *node) isImplicit() bool {
	if n.tag == unspecificTag {
		return n.style != 0 || n.text != ""
	}
	return n.tag == "" && n.style == 0
}

// linkAliases gives each alias its node. It needs the whole tree, since a mapping is known only after its first key.
func linkAliases(n *node, anchors map[string]*node) *parseError {
	if n.kind == aliasNode {
		target := anchors[n.text]
		if target == nil {
			return &parseError{n.start, "found undefined alias"}
		}
		n.children = []*node{target}
		return nil
	}
	if n.anchor != "" {
		if anchors[n.anchor] != nil {
			return &parseError{n.start, "found duplicate anchor"}
		}
		anchors[n.anchor] = n
	}
	for _, child := range n.children {
		if err := linkAliases(child, anchors); err != nil {
			return err
		}
	}
	return nil
}
