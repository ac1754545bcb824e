package main

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
)

var (
	comment = regexp.MustCompile(`(?m)(^//.*\n)+|^/\*(?s:.*?)\*/`)
	// grant is how the MIT, BSD and ISC licences, and Sun's for its mathematics, begin.
	grant = regexp.MustCompile(`Permission is hereby granted|Redistribution and use|Permission to use, copy`)
	// terms run from the first holder to the end of the comment, or to a rule after which it describes the code.
	terms         = regexp.MustCompile(`(?m)^.*Copyright(?s:.*?)(?:^={10}|\z)`)
	commentMarker = regexp.MustCompile(`(?m)^(//|/\*|[ \t]*\*/?) ?`)
)

// noticesInSources finds the licences that stand only in a comment, as for the code that Go has from Inferno and FreeBSD.
func (c *component) noticesInSources() ([]notice, error) {
	var found []notice
	for _, path := range slices.Sorted(maps.Keys(c.sources)) {
		source, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		for _, text := range licencesInComments(string(source)) {
			found = append(found, notice{c.relative(path), text})
		}
	}
	return found, nil
}

func licencesInComments(source string) []string {
	if !grant.MatchString(source) {
		return nil
	}
	var licences []string
	for _, block := range comment.FindAllString(source, -1) {
		if !grant.MatchString(block) {
			continue
		}
		text := commentMarker.ReplaceAllString(block, "")
		if shorter := terms.FindString(text); grant.MatchString(shorter) {
			text = strings.TrimRight(shorter, "=")
		}
		licences = append(licences, text)
	}
	return licences
}
