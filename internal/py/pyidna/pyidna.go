// Package pyidna is Python's codecs for domain names, idna and punycode. They are apart from pycodec because their
// tables are large, and of the modules only those that make requests need them.
package pyidna

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"
	"golang.org/x/text/unicode/bidi"
)

const (
	prefix       = "xn--"
	longestLabel = 63
)

var errLength = errors.New("encoding with 'idna' codec failed: label empty or too long")

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

// Encode is domain.encode('idna'). That is IDNA 2003, in which ß becomes ss. A label in ASCII stays as it is.
func Encode(domain string) (string, error) {
	if domain == "" {
		return "", nil
	}
	dotted := strings.NewReplacer("。", ".", "．", ".", "｡", ".").Replace(domain)
	relative := strings.TrimSuffix(dotted, ".")
	labels := strings.Split(relative, ".")
	for i, label := range labels {
		var err error
		if labels[i], err = labelToASCII(label); err != nil {
			return "", err
		}
	}
	return strings.Join(labels, ".") + dotted[len(relative):], nil
}

func labelToASCII(label string) (string, error) {
	if !isASCII(label) {
		if mixesDirections(label) {
			return "", errors.New("encoding with 'idna' codec failed: Violation of BIDI requirements")
		}
		var err error
		profile := idna.New(idna.MapForLookup(), idna.Transitional(true), idna.StrictDomainName(false), idna.ValidateLabels(false))
		if label, err = profile.ToASCII(label); err != nil {
			return "", fmt.Errorf("encoding with 'idna' codec failed: %w", err)
		}
	}
	if label == "" || len(label) > longestLabel {
		return "", errLength
	}
	return label, nil
}

// mixesDirections reports whether a label has right-to-left letters, and either other letters or none at one of its ends.
func mixesDirections(label string) bool {
	class := func(r rune) bidi.Class {
		properties, _ := bidi.LookupRune(r)
		return properties.Class()
	}
	rightToLeft := func(r rune) bool { return class(r) == bidi.R || class(r) == bidi.AL }
	leftToRight := func(r rune) bool { return class(r) == bidi.L }
	first, _ := utf8.DecodeRuneInString(label)
	last, _ := utf8.DecodeLastRuneInString(label)
	return strings.ContainsFunc(label, rightToLeft) && (strings.ContainsFunc(label, leftToRight) || !rightToLeft(first) || !rightToLeft(last))
}

// Decode is domain.decode('idna').
func Decode(domain string) (string, error) {
	if !isASCII(domain) {
		return "", errors.New("decoding with 'idna' codec failed: the bytes are not ASCII")
	}
	labels := strings.Split(domain, ".")
	for i, label := range labels {
		encoded, isEncoded := strings.CutPrefix(label, prefix)
		if !isEncoded {
			continue
		}
		decoded, err := DecodePunycode(encoded)
		if err != nil {
			return "", err
		}
		if again, err := labelToASCII(decoded); err != nil || again != strings.ToLower(label) {
			return "", fmt.Errorf("decoding with 'idna' codec failed: IDNA does not round-trip: %s", label)
		}
		labels[i] = decoded
	}
	return strings.Join(labels, "."), nil
}

// The library does Punycode only for the labels of a domain. Since Punycode copies ASCII and counts only its places,
// any text passes for one label once a placeholder stands for each ASCII character.
const placeholder = 'a'

// EncodePunycode is text.encode('punycode').
func EncodePunycode(text string) (string, error) {
	if !utf8.ValidString(text) {
		return "", errors.New("'punycode' codec can't encode a surrogate")
	}
	var plain, label strings.Builder
	for _, r := range text {
		if r < utf8.RuneSelf {
			plain.WriteRune(r)
			r = placeholder
		}
		label.WriteRune(r)
	}
	if text != "" && plain.Len() == len(text) {
		return text + "-", nil
	}
	encoded, err := idna.Punycode.ToASCII(label.String())
	if err != nil {
		return "", err
	}
	return plain.String() + strings.TrimPrefix(encoded, prefix)[plain.Len():], nil
}

// DecodePunycode is content.decode('punycode').
func DecodePunycode(content string) (string, error) {
	dash := strings.LastIndexByte(content, '-')
	plain, digits := content[:max(dash, 0)], content[dash+1:]
	if !isASCII(content) || strings.Contains(digits, ".") {
		return "", errors.New("decoding with 'punycode' codec failed: invalid extended code point")
	}
	if digits == "" {
		return plain, nil
	}
	if plain != "" {
		digits = strings.Repeat(string(placeholder), len(plain)) + "-" + digits
	}
	label, err := idna.Punycode.ToUnicode(prefix + digits)
	if err != nil {
		return "", fmt.Errorf("decoding with 'punycode' codec failed: %w", err)
	}
	var text strings.Builder
	for _, r := range label {
		if r == placeholder {
			r, plain = rune(plain[0]), plain[1:]
		}
		text.WriteRune(r)
	}
	return text.String(), nil
}
