package main

import (
	_ "embed"
	"fmt"
	"strings"
)

var (
	//go:embed preface.txt
	preface string
	//go:embed credits.txt
	credits string
)

const ruleWidth = 80

func render(components []*component) (string, error) {
	var out strings.Builder
	out.WriteString(preface)
	for _, c := range components {
		notices, err := c.notices()
		if err != nil {
			return "", err
		}
		writeHeading(&out, c.title)
		written := map[string]bool{}
		for _, n := range notices {
			text := strings.Trim(n.text, "\r\n")
			if !written[text] {
				fmt.Fprintf(&out, "\n--- %s\n\n%s\n", n.file, text)
			}
			written[text] = true
		}
	}
	writeHeading(&out, "Algorithms and data")
	out.WriteString("\n" + credits)
	return out.String(), nil
}

func writeHeading(out *strings.Builder, title string) {
	fmt.Fprintf(out, "\n%[1]s\n%[2]s\n%[1]s\n", strings.Repeat("=", ruleWidth), title)
}
