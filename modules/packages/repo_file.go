package packages

import (
	"maps"
	"slices"
	"strings"

	"goplay/internal/sdk/module"
)

// repoSection is one repository in a .repo file.
type repoSection struct {
	name    string
	keys    []string // in the file's order
	options map[string]string
}

func (s *repoSection) set(key, text string) {
	if _, known := s.options[key]; !known {
		s.keys = append(s.keys, key)
	}
	s.options[key] = text
}

func newRepoSection(name string) *repoSection {
	return &repoSection{name: name, options: map[string]string{}}
}

// repoFile is a .repo file. As with Python's configparser, comments are lost and keys become lower case.
type repoFile []*repoSection

func parseRepoFile(path, text string) (file repoFile, err error) {
	var section *repoSection
	key, keyIndent := "", 0
	for number, line := range lines(strings.TrimPrefix(text, "\uFEFF")) {
		content := strings.TrimSpace(line)
		indent, separator := len(line)-len(strings.TrimLeft(line, " \t")), strings.IndexAny(content, "=:")
		switch {
		case content == "" || content[0] == '#' || content[0] == ';':
		case key != "" && indent > keyIndent:
			section.options[key] += "\n" + content
		case content[0] == '[' && strings.Contains(content, "]"):
			section, key = newRepoSection(content[1:strings.LastIndexByte(content, ']')]), ""
			file = append(file, section)
		case section == nil || separator <= 0:
			return nil, module.Failf(nil, "%s, line %d: expected a [section], or an option below one", path, number+1)
		default:
			key, keyIndent = strings.ToLower(strings.TrimSpace(content[:separator])), indent
			section.set(key, strings.TrimSpace(content[separator+1:]))
		}
	}
	return file, nil
}

func (f repoFile) String() string {
	var text strings.Builder
	for _, section := range f {
		text.WriteString("[" + section.name + "]\n")
		for _, key := range section.keys {
			text.WriteString(key + " = " + strings.ReplaceAll(section.options[key], "\n", "\n\t") + "\n")
		}
		text.WriteString("\n")
	}
	return text.String()
}

// canonical is the file with everything sorted, for comparisons and diffs.
func (f repoFile) canonical() string {
	sorted := make(repoFile, len(f))
	for i, section := range f {
		sorted[i] = &repoSection{name: section.name, keys: slices.Sorted(maps.Keys(section.options)), options: section.options}
	}
	slices.SortFunc(sorted, func(a, b *repoSection) int { return strings.Compare(a.name, b.name) })
	return strings.ReplaceAll(sorted.String(), "\n\t", "\n")
}
