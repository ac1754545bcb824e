package py

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

// IsSpace is Python's str.isspace for one character.
func IsSpace(r rune) bool { return unicode.IsSpace(r) || r >= 0x1c && r <= 0x1f }

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// Upper is Python's str.upper.
func Upper(text string) string {
	if isASCII(text) {
		return strings.ToUpper(text)
	}
	return cases.Upper(language.Und).String(text)
}

// Lower is Python's str.lower.
func Lower(text string) string {
	if isASCII(text) {
		return strings.ToLower(text)
	}
	return cases.Lower(language.Und).String(text)
}

// Capitalize is Python's str.capitalize.
func Capitalize(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if first < utf8.RuneSelf {
		return strings.ToUpper(text[:size]) + Lower(text)[size:]
	}
	// The rest is lowered in its context, which a final sigma needs.
	return cases.Title(language.Und).String(text[:size]) + Lower(text)[len(Lower(text[:size])):]
}

func isLower(r rune) bool { return unicode.In(r, unicode.Lower, unicode.Other_Lowercase) }
func isUpper(r rune) bool { return unicode.In(r, unicode.Upper, unicode.Other_Uppercase) }
func isCased(r rune) bool { return isLower(r) || isUpper(r) || unicode.IsTitle(r) }

// Title is Python's str.title.
func Title(text string) string {
	var out strings.Builder
	for text != "" {
		end := strings.IndexFunc(text, func(r rune) bool { return !isCased(r) })
		if end < 0 {
			end = len(text)
		} else if end == 0 {
			_, end = utf8.DecodeRuneInString(text)
		}
		out.WriteString(Capitalize(text[:end]))
		text = text[end:]
	}
	return out.String()
}

func swapCase(text string) string {
	var out strings.Builder
	for _, character := range characters(text) {
		if strings.ContainsFunc(character, isUpper) {
			out.WriteString(Lower(character))
		} else {
			out.WriteString(Upper(character))
		}
	}
	return out.String()
}

// Fields is Python's str.split().
func Fields(text string) []string { return strings.FieldsFunc(text, IsSpace) }

func allRunes(text string, test func(rune) bool) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return !test(r) })
}

// isDigit takes superscripts, subscripts and circled digits too, as Python does.
func isDigit(r rune) bool {
	return unicode.IsDigit(r) || strings.ContainsRune("⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉⓪①②③④⑤⑥⑦⑧⑨", r)
}

// IsNameStart reports whether an identifier may begin with r.
func IsNameStart(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.Is(unicode.Nl, r) }

// IsNamePart reports whether an identifier may hold r.
func IsNamePart(r rune) bool {
	return IsNameStart(r) || unicode.IsDigit(r) || r >= utf8.RuneSelf && unicode.In(r, unicode.Mn, unicode.Mc, unicode.Pc)
}

// IsIdentifier is Python's str.isidentifier.
func IsIdentifier(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return allRunes(text, IsNamePart) && IsNameStart(first)
}

func isTitle(text string) bool {
	inWord := false
	for _, r := range text {
		if isCased(r) && isLower(r) != inWord {
			return false
		}
		inWord = isCased(r)
	}
	return strings.ContainsFunc(text, isCased)
}

// textPredicate returns the str method of that name among those that begin with "is".
func textPredicate(name string) func(string) bool {
	every := func(test func(rune) bool) func(string) bool {
		return func(text string) bool { return allRunes(text, test) }
	}
	onlyCase := func(test func(rune) bool) func(string) bool {
		return func(text string) bool {
			return strings.ContainsFunc(text, test) && allRunes(text, func(r rune) bool { return test(r) || !isCased(r) })
		}
	}
	switch name {
	case "isalpha":
		return every(unicode.IsLetter)
	case "isalnum":
		return every(func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) })
	case "isdecimal":
		return every(unicode.IsDigit)
	case "isdigit":
		return every(isDigit)
	case "isnumeric":
		return every(func(r rune) bool {
			return unicode.IsNumber(r) || strings.ContainsRune("一二三四五六七八九十百千万零", r)
		})
	case "isspace":
		return every(IsSpace)
	case "islower":
		return onlyCase(isLower)
	case "isupper":
		return onlyCase(isUpper)
	case "istitle":
		return isTitle
	case "isascii":
		return isASCII
	case "isidentifier":
		return IsIdentifier
	case "isprintable":
		return func(text string) bool { return text == "" || allRunes(text, unicode.IsPrint) }
	}
	return nil
}
