package yaml

// content reads an alias, a collection in brackets, or a scalar that is no block, and reports whether one was there.
// parent is the column of the innermost block.
func (p *parser) content(n *node, parent int32) bool {
	switch c := p.at(0); {
	case p.atDocumentEnd():
		return false
	case c == '*' && !n.hasProperties():
		n.kind, n.text = aliasNode, p.anchorName()
	case c == '[':
		n.kind = sequenceNode
		p.flowCollection(n, ']', parent)
	case c == '{':
		n.kind = mappingNode
		p.flowCollection(n, '}', parent)
	case c == '\'' || c == '"':
		p.quotedScalar(n)
	case p.atPlainScalar():
		p.plainScalar(n, parent)
		return true // it has passed the white space that follows
	default:
		return false
	}
	p.inIndentation = false
	return true
}

func (p *parser) flowCollection(n *node, closing byte, parent int32) {
	p.enter()
	defer p.leave()
	wasInFlow := p.inFlow
	p.inFlow = true
	p.skip(1)
	for p.skipSeparation(); p.at(0) != closing; p.skipSeparation() {
		p.flowEntry(n, closing, parent)
		if p.at(0) != ',' {
			break
		}
		p.skip(1)
	}
	if p.at(0) != closing {
		p.unexpected("',' or '" + string(closing) + "'")
	}
	p.skip(1)
	p.inFlow = wasInFlow
}

// flowEntry reads what stands between two commas. In a sequence, a key and its value are a mapping of their own.
func (p *parser) flowEntry(collection *node, closing byte, parent int32) {
	start := p.mark
	ends := "," + string(closing)
	isPair := p.at(0) == '?'
	var key *node
	if isPair {
		key = p.afterFlowIndicator(":"+ends, parent)
	} else {
		key = p.flowNode(parent)
		isPair = p.atColonOf(key)
	}
	if !isPair && collection.kind == sequenceNode {
		collection.children = append(collection.children, key)
		return
	}
	item := &node{start: p.mark}
	if isPair && p.at(0) == ':' {
		item = p.afterFlowIndicator(ends, parent)
	}
	if collection.kind == sequenceNode {
		collection.children = append(collection.children, &node{kind: mappingNode, start: start, children: []*node{key, item}})
	} else {
		collection.children = append(collection.children, key, item)
	}
}

// afterFlowIndicator passes a "?" or ":" and reads the node after it, which is empty if one of ends comes first.
func (p *parser) afterFlowIndicator(ends string, parent int32) *node {
	p.skip(1)
	p.skipSeparation()
	if p.isOneOf(0, ends) {
		return &node{start: p.mark}
	}
	return p.flowNode(parent)
}

func (p *parser) flowNode(parent int32) *node {
	n := &node{start: p.mark}
	for p.property(n) {
		p.skipSeparation()
	}
	if !p.content(n, parent) && !n.hasProperties() {
		p.unexpected("node content")
	}
	p.skipSeparation()
	return n
}
