package yaml

// maxImplicitKey is how far before its colon a key without a "?" may begin.
const maxImplicitKey = 1024

// blockNode reads a value of the collection whose entries stand in the column parent, which is -1 at the top.
// Under a mapping's key, a sequence may stand in that same column.
func (p *parser) blockNode(parent int32, underKey bool) *node {
	p.skipSeparation()
	n := &node{start: p.mark}
	for ; !p.atDocumentEnd() && p.column >= parent; p.skipSeparation() {
		switch {
		case p.isOneOf(0, "|>"):
			p.blockScalar(n, parent)
			return n
		case p.inIndentation && p.atIndicator('-') && (underKey || p.column > parent):
			p.blockSequence(n, parent)
			return n
		case p.column == parent:
			return n
		case p.inIndentation && p.atIndicator('?'):
			p.blockMapping(n, p.column, nil)
			return n
		}
		mayBeKey := p.inIndentation
		inline, hasContent := p.inlineNode(parent)
		if mayBeKey && p.atColonOf(inline) {
			p.blockMapping(n, inline.start.column, inline)
			return n
		}
		n = p.join(n, inline)
		if hasContent {
			return n
		}
	}
	return n
}

// inlineNode reads what could be a key: properties, and content that begins on the same line.
func (p *parser) inlineNode(parent int32) (n *node, hasContent bool) {
	n = &node{start: p.mark}
	for p.line == n.start.line && p.property(n) {
		p.skipSeparation()
	}
	if p.line == n.start.line {
		hasContent = p.content(n, parent)
	}
	if !hasContent && !n.hasProperties() {
		p.unexpected("node content")
	}
	p.skipSeparation()
	return n, hasContent
}

// join gives a node the properties that stood on earlier lines.
func (p *parser) join(earlier, n *node) *node {
	if earlier.tag != "" {
		p.setProperty(n, &n.tag, earlier.tag)
	}
	if earlier.anchor != "" {
		p.setProperty(n, &n.anchor, earlier.anchor)
	}
	n.start = earlier.start
	return n
}

// atColonOf reports whether a colon follows that makes a key of the node.
func (p *parser) atColonOf(key *node) bool {
	isColon := p.at(0) == ':' && (p.inFlow || p.endsWord(1))
	return isColon && p.line == key.start.line && p.column <= key.start.column+maxImplicitKey
}

// atEntry reports whether a line's content begins here, in that column.
func (p *parser) atEntry(column int32) bool {
	return p.inIndentation && p.column == column && !p.atDocumentEnd()
}

// closeBlock checks that what follows a collection in that column lies outside it.
func (p *parser) closeBlock(column int32, wanted string) {
	if p.column >= column && !p.atDocumentEnd() {
		p.unexpected(wanted)
	}
}

func (p *parser) blockSequence(n *node, parent int32) {
	p.enter()
	defer p.leave()
	n.kind = sequenceNode
	column := p.column
	for p.atEntry(column) && p.atIndicator('-') {
		p.skip(1)
		n.children = append(n.children, p.blockNode(column, false))
		p.skipSeparation()
	}
	if column == parent {
		return
	}
	if p.atEntry(column) {
		p.failAt(p.implicitKey(column).start, "did not find expected '-' indicator")
	}
	p.closeBlock(column, "'-' indicator")
}

// blockMapping reads the entries in that column. firstKey is the key that has been read already, if any.
func (p *parser) blockMapping(n *node, column int32, firstKey *node) {
	p.enter()
	defer p.leave()
	n.kind = mappingNode
	if firstKey != nil {
		p.implicitEntry(n, firstKey, column)
	}
	for p.atEntry(column) && !p.atIndicator('-') && !p.atIndicator(':') {
		if p.atIndicator('?') {
			p.explicitEntry(n, column)
			continue
		}
		p.implicitEntry(n, p.implicitKey(column), column)
	}
	p.closeBlock(column, "key")
}

// implicitKey reads up to the colon, where nothing but a key can stand.
func (p *parser) implicitKey(column int32) *node {
	key, _ := p.inlineNode(column)
	if !p.atColonOf(key) {
		p.fail("could not find expected ':'")
	}
	return key
}

// implicitEntry reads a key's colon and value.
func (p *parser) implicitEntry(mapping, key *node, column int32) {
	p.skip(1)
	p.inIndentation = false
	mapping.children = append(mapping.children, key, p.blockNode(column, true))
	p.skipSeparation()
}

// explicitEntry reads "? key", and ": value" if that follows.
func (p *parser) explicitEntry(mapping *node, column int32) {
	p.skip(1)
	key := p.blockNode(column, true)
	p.skipSeparation()
	item := &node{start: p.mark}
	if p.atEntry(column) && p.atIndicator(':') {
		p.skip(1)
		item = p.blockNode(column, true)
		p.skipSeparation()
	}
	mapping.children = append(mapping.children, key, item)
}
