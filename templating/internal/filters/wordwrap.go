package filters

import (
	"slices"
	"strings"
	"unicode"

	"goplay/internal/base/value"
	"goplay/templating/internal/py"
)

// wrapper fills lines as Python's textwrap does.
type wrapper struct {
	width                 int
	breakWords, atHyphens bool
}

func wordWrap(_ Context, input Value, args Args) (Value, error) {
	w, newline := wrapper{79, true, true}, "\n"
	text, err := bindText(input, args,
		"width?", &w.width, "break_long_words?", &w.breakWords, "wrapstring?", &newline, "break_on_hyphens?", &w.atHyphens)
	if err != nil {
		return nil, err
	}
	if w.width <= 0 && text != "" {
		return nil, py.ValueErrorf("invalid width %d (must be > 0)", w.width)
	}
	paragraphs := value.SplitLines(text, false)
	for i, paragraph := range paragraphs {
		paragraphs[i] = strings.Join(w.fill(w.pieces([]rune(paragraph))), newline)
	}
	return strings.Join(paragraphs, newline), nil
}

// pieces cuts text wherever a line may end.
func (w wrapper) pieces(text []rune) (pieces [][]rune) {
	at := func(i int) rune {
		if i < 0 || i >= len(text) {
			return 0
		}
		return text[i]
	}
	isSpace := func(i int) bool { return at(i) == ' ' || at(i) == '\t' }
	letters := func(indexes ...int) bool {
		return !slices.ContainsFunc(indexes, func(i int) bool { return !isWordCharacter(at(i)) || unicode.IsDigit(at(i)) })
	}
	// dashAt measures a run of two or more hyphens between words.
	dashAt := func(i int) (length int) {
		for at(i+length) == '-' {
			length++
		}
		if length < 2 || !isWordCharacter(at(i+length)) || !isWordCharacter(at(i-1)) && !strings.ContainsRune(`!"'&.,?`, at(i-1)) {
			return 0
		}
		return length
	}
	afterHyphen := func(i int) bool {
		return at(i-1) == '-' && (letters(i-2, i-3) || at(i-3) == '-' && letters(i-2, i-4)) &&
			(letters(i, i+1) || at(i+1) == '-' && letters(i, i+2))
	}
	start := 0
	for i := 1; i <= len(text); i++ {
		dashEnds := w.atHyphens && dashAt(start) == i-start
		if i == len(text) || isSpace(i) != isSpace(i-1) || dashEnds || w.atHyphens && (afterHyphen(i) || dashAt(i) > 0) {
			pieces, start = append(pieces, text[start:i]), i
		}
	}
	return pieces
}

func (w wrapper) fill(pieces [][]rune) (lines []string) {
	isBlank := func(piece []rune) bool { return strings.TrimSpace(string(piece)) == "" }
	for len(pieces) > 0 {
		if len(lines) > 0 && isBlank(pieces[0]) {
			pieces = pieces[1:]
		}
		var line [][]rune
		room := w.width
		for ; len(pieces) > 0 && len(pieces[0]) <= room; pieces = pieces[1:] {
			line, room = append(line, pieces[0]), room-len(pieces[0])
		}
		if len(pieces) > 0 && len(pieces[0]) > w.width {
			if w.breakWords {
				cut := w.cutPoint(pieces[0], room)
				line, pieces[0] = append(line, pieces[0][:cut]), pieces[0][cut:]
			} else if len(line) == 0 {
				line, pieces = pieces[:1], pieces[1:]
			}
		}
		if len(line) > 0 && isBlank(line[len(line)-1]) {
			line = line[:len(line)-1]
		}
		if len(line) > 0 {
			lines = append(lines, string(slices.Concat(line...)))
		}
	}
	return lines
}

// cutPoint says where to break a word that no line can hold: after its last hyphen that fits, or else at the margin.
func (w wrapper) cutPoint(word []rune, room int) int {
	for i := room - 1; i > 0 && w.atHyphens; i-- {
		if word[i] == '-' && strings.Trim(string(word[:i]), "-") != "" {
			return i + 1
		}
	}
	return room
}
