package packages

import (
	"fmt"
	"slices"
	"strings"

	"goplay/internal/py/configparser"
	"goplay/internal/py/pycodec"
)

// parseRepoFile reads a .repo file, whatever its line ends.
func parseRepoFile(path, text string) (*configparser.File, error) {
	file, err := configparser.Syntax{}.Parse(pycodec.UniversalNewlines(text))
	if err != nil {
		return nil, fmt.Errorf("%s, %w", path, err)
	}
	return file, nil
}

func byOptionKey(a, b *configparser.Option) int { return strings.Compare(a.Key, b.Key) }

// canonicalRepoFile is the file with everything sorted, for comparisons and diffs.
func canonicalRepoFile(file *configparser.File) string {
	byName := func(a, b *configparser.Section) int { return strings.Compare(a.Name, b.Name) }
	var text strings.Builder
	for _, section := range slices.SortedFunc(slices.Values(file.Sections), byName) {
		text.WriteString("[" + section.Name + "]\n")
		for _, option := range slices.SortedFunc(slices.Values(file.Options(section)), byOptionKey) {
			text.WriteString(option.Key + " = " + option.Value + "\n")
		}
		text.WriteString("\n")
	}
	return text.String()
}
