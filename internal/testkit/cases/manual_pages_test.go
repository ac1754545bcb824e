package cases

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// manualPage is what the tests need of one Markdown file of the manual.
type manualPage struct {
	// path is relative to the checkout.
	path         string
	anchors      map[string]bool
	blocks       []block
	links, spans []excerpt
}

// excerpt is a link's target or a code span's text.
type excerpt struct{ place, text string }

// block is a fenced block. Its mark is what follows the language: see "Writing the manual" in docs/architecture.md.
type block struct {
	excerpt
	language, mark string
}

func readManual(t *testing.T) (pages []*manualPage) {
	paths, err := filepath.Glob(filepath.Join(projectRoot, "docs", "*.md"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("docs has no pages: %v", err)
	}
	for _, path := range append(paths, filepath.Join(projectRoot, "README.md"), filepath.Join(projectRoot, "CHANGELOG.md")) {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages = append(pages, parsePage(strings.TrimPrefix(path, projectRoot+"/"), source))
	}
	return pages
}

func parsePage(path string, source []byte) *manualPage {
	p := &manualPage{path: path, anchors: map[string]bool{}}
	at := func(node ast.Node, content string) excerpt {
		line := 1 + bytes.Count(source[:max(node.Pos(), 0)], []byte("\n"))
		return excerpt{fmt.Sprintf("%s:%d", path, line), content}
	}
	visit := func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Heading:
			p.addAnchor(plainText(node, source))
		case *ast.Link:
			p.links = append(p.links, at(node, string(node.Destination)))
		case *ast.Image:
			p.links = append(p.links, at(node, string(node.Destination)))
		case *ast.CodeSpan:
			p.spans = append(p.spans, at(node, plainText(node, source)))
		case *ast.CodeBlock: // it is indented, and so can have no mark
			p.blocks = append(p.blocks, block{excerpt: at(node, string(node.Lines().Value(source)))})
		case *ast.FencedCodeBlock:
			b := block{excerpt: at(node, string(node.Lines().Value(source)))}
			if node.Info != nil {
				b.language, b.mark, _ = strings.Cut(string(node.Info.Value(source)), " ")
			}
			p.blocks = append(p.blocks, b)
		}
		return ast.WalkContinue, nil
	}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(document, visit) // visit gives no error
	return p
}

func plainText(node ast.Node, source []byte) string {
	if leaf, ok := node.(*ast.Text); ok {
		return strings.ReplaceAll(string(leaf.Value(source)), "\n", " ")
	}
	var joined strings.Builder
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		joined.WriteString(plainText(child, source))
	}
	return joined.String()
}

// addAnchor names a heading as GitHub does. goldmark's own names turn an underscore into a dash.
func (p *manualPage) addAnchor(heading string) {
	base := strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-' || r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r):
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
	anchor := base
	for n := 1; p.anchors[anchor]; n++ {
		anchor = fmt.Sprintf("%s-%d", base, n)
	}
	p.anchors[anchor] = true
}
