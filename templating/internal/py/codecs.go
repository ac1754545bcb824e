package py

import (
	"errors"
	"fmt"
	"strings"

	"golang.org/x/text/unicode/runenames"

	"goplay/internal/base/value"
	"goplay/internal/py/pycodec"
	"goplay/internal/py/pyidna"
)

// Encode is text.encode(encoding, onError).
func Encode(text, encoding, onError string) (string, error) {
	switch pycodec.Canonical(encoding) {
	case "idna":
		return convertDomain(pyidna.Encode, text, onError)
	case "punycode":
		return asException(pyidna.EncodePunycode(text))
	}
	return asException(pycodec.Encode(text, encoding, errorHandler(onError)))
}

// Decode is content.decode(encoding, onError).
func Decode(content, encoding, onError string) (string, error) {
	switch pycodec.Canonical(encoding) {
	case "idna":
		return convertDomain(pyidna.Decode, content, onError)
	case "punycode":
		return convertDomain(pyidna.DecodePunycode, content, onError)
	}
	return asException(pycodec.Decode(content, encoding, errorHandler(onError)))
}

func convertDomain(convert func(string) (string, error), domain, onError string) (string, error) {
	if onError != "strict" {
		return "", Errorf("UnicodeError", "Unsupported error handling: %s", onError)
	}
	return asException(convert(domain))
}

func asException(result string, err error) (string, error) {
	if failure, ok := errors.AsType[*pycodec.Error](err); ok {
		return "", Errorf(failure.Kind, "%s", failure.Message)
	} else if err != nil {
		return "", Errorf("UnicodeError", "%s", err)
	}
	return result, nil
}

func errorHandler(name string) pycodec.Handler {
	if name == "namereplace" {
		return pycodec.NameReplace(characterName)
	}
	return pycodec.HandlerNamed(name)
}

// characterName is unicodedata.name. The library gives only <a range's name> where names follow a rule.
func characterName(r rune) (string, bool) {
	name := runenames.Name(r)
	switch {
	case strings.HasPrefix(name, "<CJK Ideograph"):
		return fmt.Sprintf("CJK UNIFIED IDEOGRAPH-%X", r), true
	case name == "<Hangul Syllable>":
		return "HANGUL SYLLABLE " + syllableName(int(r-'가')), true
	}
	return name, name != "" && name[0] != '<'
}

func syllableName(index int) string {
	leads := strings.Split("G,GG,N,D,DD,R,M,B,BB,S,SS,,J,JJ,C,K,T,P,H", ",")
	vowels := strings.Split("A,AE,YA,YAE,EO,E,YEO,YE,O,WA,WAE,OE,YO,U,WEO,WE,WI,YU,EU,YI,I", ",")
	tails := strings.Split(",G,GG,GS,N,NJ,NH,D,L,LG,LM,LB,LS,LT,LP,LH,M,B,BS,S,SS,NG,J,C,K,T,P,H", ",")
	start, tail := index/len(tails), index%len(tails)
	return leads[start/len(vowels)] + vowels[start%len(vowels)] + tails[tail]
}

func encode(text string, args Args) (value.Value, error) {
	encoding, onError := "utf-8", "strict"
	if err := args.Bind("encoding?", &encoding, "errors?", &onError); err != nil {
		return nil, err
	}
	content, err := Encode(text, encoding, onError)
	return value.Bytes(content), err
}

func decode(content value.Bytes, args Args) (value.Value, error) {
	encoding, onError := "utf-8", "strict"
	if err := args.Bind("encoding?", &encoding, "errors?", &onError); err != nil {
		return nil, err
	}
	return Decode(string(content), encoding, onError)
}
