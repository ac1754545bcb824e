package yaml

import (
	"net/url"
	"strings"
	"unicode/utf8"
)

// standardTags is the prefix for which "!!" stands.
const standardTags = "tag:yaml.org,2002:"

func isNamePart(b byte) bool {
	return '0' <= b && b <= '9' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || b == '_' || b == '-'
}

func isURIPart(b byte) bool {
	return isNamePart(b) || strings.IndexByte(";/?:@&=+$,.%!~*'()[]", b) >= 0
}

// isShorthandPart leaves out the characters that end a tag inside brackets.
func isShorthandPart(b byte) bool { return isURIPart(b) && b != ',' && b != '[' && b != ']' }

// property reads an anchor or a tag, and reports whether one was there.
func (p *parser) property(n *node) bool {
	switch p.at(0) {
	case '&':
		p.setProperty(n, &n.anchor, p.anchorName())
	case '!':
		p.setProperty(n, &n.tag, p.tag())
	default:
		return false
	}
	p.inIndentation = false
	return true
}

func (p *parser) setProperty(n *node, property *string, text string) {
	switch {
	case n.kind == aliasNode:
		p.failAt(n.start, "an alias cannot have an anchor or a tag")
	case *property != "":
		p.failAt(n.start, "a value can have only one anchor and one tag")
	}
	*property = text
}

// anchorName reads "&name" or "*name".
func (p *parser) anchorName() string {
	p.skip(1)
	name := p.take(isNamePart)
	if name == "" || !p.endsWord(0) && !p.isOneOf(0, "?:,]}") {
		p.fail("did not find expected alphabetic or numeric character")
	}
	return name
}

// tag reads !<verbatim>, !handle!suffix, !suffix or a lone "!".
func (p *parser) tag() string {
	var tag string
	if p.at(1) == '<' {
		p.skip(2)
		tag = p.uri(isURIPart)
		if p.at(0) != '>' {
			p.fail("did not find the expected '>'")
		}
		p.skip(1)
	} else {
		tag = p.shorthandTag()
	}
	if !p.endsWord(0) && (!p.inFlow || p.at(0) != ',') {
		p.fail("did not find expected whitespace or line break")
	}
	if name, isStandard := strings.CutPrefix(tag, standardTags); isStandard {
		return "!!" + name
	}
	return tag
}

func (p *parser) shorthandTag() string {
	start := p.mark
	handle := p.handle()
	if handle == "!" && !isShorthandPart(p.at(0)) {
		return unspecificTag
	}
	prefix, isDeclared := p.prefixes[handle]
	switch {
	case isDeclared:
	case handle == "!":
		prefix = handle
	case handle == "!!":
		prefix = standardTags
	default:
		p.failAt(start, "found undefined tag handle")
	}
	return prefix + p.uri(isShorthandPart)
}

// handle reads "!name!" or "!!", or else the one "!".
func (p *parser) handle() string {
	length := 1
	for isNamePart(p.at(length)) {
		length++
	}
	handle := "!"
	if p.at(length) == '!' {
		handle = p.rest()[:length+1]
	}
	p.skip(len(handle))
	return handle
}

func (p *parser) uri(fits func(byte) bool) string {
	uri, err := url.PathUnescape(p.take(fits))
	if err != nil || uri == "" || !utf8.ValidString(uri) {
		p.fail("did not find expected tag URI")
	}
	return uri
}

// directives reads the %YAML and %TAG lines before a document. Either version is read as 1.1.
func (p *parser) directives() {
	p.prefixes = map[string]string{}
	hasVersion := false
	for ; p.atDirective(); p.skipSeparation() {
		start := p.mark
		p.skip(1)
		name := p.take(isNamePart)
		hasArguments := p.take(isBlank) != ""
		switch {
		case name == "YAML" && hasVersion:
			p.failAt(start, "found duplicate %YAML directive")
		case name == "YAML" && hasArguments:
			hasVersion = true
			version := p.take(func(b byte) bool { return isNamePart(b) || b == '.' })
			if version != "1.1" && version != "1.2" {
				p.failAt(start, "found incompatible YAML document")
			}
		case name == "TAG" && hasArguments && p.at(0) == '!':
			p.tagDirective(start)
		default:
			p.failAt(start, "found unknown directive name")
		}
		p.finishLine()
	}
}

func (p *parser) tagDirective(start mark) {
	handle := p.handle()
	if p.prefixes[handle] != "" {
		p.failAt(start, "found duplicate %TAG directive")
	}
	if p.take(isBlank) == "" {
		p.fail("did not find expected whitespace")
	}
	p.prefixes[handle] = p.uri(isURIPart)
}
