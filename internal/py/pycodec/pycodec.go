// Package pycodec converts text to and from Python's encodings, by Python's names and with its error handlers.
//
// Text is a Go string. A byte in it that isn't UTF-8 stands for the lone surrogate that Python's surrogateescape makes
// of that byte.
package pycodec

import (
	"bufio"
	"io"
	"iter"
	"strings"
	"unicode/utf8"
)

// Codec is one encoding.
type Codec struct {
	// Name is that of Python's module for it, as in utf_8.
	Name string
	// label and limit word its errors: what Python calls it there, and why it can't encode a character.
	label, limit string
	// byLine says that a line ends in the byte \n, and can be decoded without those before it.
	byLine     bool
	newEncoder func(out *strings.Builder) encoder
	newDecoder func(out *strings.Builder) decoder
	// surrogates is how it would read and write a lone surrogate, for surrogatepass.
	surrogates *surrogateForm
}

// An encoder writes one character, or reports that it can't. Its last call is with endOfText.
type encoder func(r rune) bool

const endOfText = -1

// A decoder writes what the start of content means and returns how many bytes that took.
// With a problem, those bytes are invalid.
type decoder func(content string) (size int, problem string)

// Encode is text.encode(name, errors).
func Encode(text, name string, errors Handler) (string, error) {
	codec, err := Lookup(name)
	if err != nil {
		return "", err
	}
	return codec.Encode(text, errors)
}

// Decode is content.decode(name, errors).
func Decode(content, name string, errors Handler) (string, error) {
	codec, err := Lookup(name)
	if err != nil {
		return "", err
	}
	return codec.Decode(content, errors)
}

// isIdentity reports whether conversion in either direction leaves s as it is.
func (c *Codec) isIdentity(s string, errors Handler) bool {
	return c.Name == "utf_8" && (errors.name == SurrogateEscape.name || utf8.ValidString(s))
}

// Encode turns text into bytes.
func (c *Codec) Encode(text string, errors Handler) (string, error) {
	if c.isIdentity(text, errors) {
		return text, nil
	}
	var out strings.Builder
	out.Grow(len(text))
	encode := c.newEncoder(&out)
	for position := 0; text != ""; position++ {
		r, size := nextCharacter(text)
		if !encode(r) {
			if err := errors.unencodable(c, &out, encode, r, position); err != nil {
				return "", err
			}
		}
		text = text[size:]
	}
	encode(endOfText)
	return out.String(), nil
}

// Decode turns bytes into text.
func (c *Codec) Decode(content string, errors Handler) (string, error) {
	if c.isIdentity(content, errors) {
		return content, nil
	}
	var out strings.Builder
	out.Grow(len(content))
	decode := c.newDecoder(&out)
	for position := 0; position < len(content); {
		size, problem := decode(content[position:])
		if problem != "" {
			var err error
			if size, err = errors.undecodable(c, &out, badBytes{content, position, size, problem}); err != nil {
				return "", err
			}
		}
		position += size
	}
	return out.String(), nil
}

// Lines reads as Python's open does in text mode: strictly, and with every line end turned into \n.
func (c *Codec) Lines(file io.Reader) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		reader := bufio.NewReader(file)
		for {
			content, err := c.readPiece(reader)
			if err == nil && content == "" {
				return
			}
			text := ""
			if err == nil {
				text, err = c.Decode(content, Strict)
			}
			if err != nil {
				yield("", err)
				return
			}
			for line := range strings.Lines(UniversalNewlines(text)) {
				if !yield(line, nil) {
					return
				}
			}
		}
	}
}

// readPiece reads the least that can be decoded alone. It gives "" at the end.
func (c *Codec) readPiece(reader *bufio.Reader) (string, error) {
	if !c.byLine {
		content, err := io.ReadAll(reader)
		return string(content), err
	}
	line, err := reader.ReadString('\n')
	if err == io.EOF {
		return line, nil
	}
	return line, err
}

// UniversalNewlines turns \r\n and \r into \n, as Python does when it reads a file as text.
func UniversalNewlines(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}
