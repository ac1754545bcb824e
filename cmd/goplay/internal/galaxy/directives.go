package galaxy

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
)

// directive is a line of the key `manifest`, in the language of Python's MANIFEST.in. The last that matches a file wins.
type directive struct {
	include bool
	pattern *regexp.Regexp
}

// usualContent comes before a collection's own directives, unless it asks otherwise.
var usualContent = []string{
	"include meta/*.yml *.txt *.md *.rst *.license COPYING LICENSE",
	"graft .reuse",
	"graft LICENSES",
	"graft tests",
	"recursive-include docs *.rst *.txt *.yml *.yaml *.json *.j2 *.license",
	"recursive-include roles *.yml *.yaml *.json *.j2 *.license",
	"recursive-include playbooks *.yml *.yaml *.json *.license",
	"recursive-include changelogs *.yml *.yaml *.license",
	"recursive-include plugins */*.py */*.license",
	"recursive-include plugins/modules *.ps1",
	"recursive-include plugins/module_utils *.ps1 *.psm1 *.cs",
}

// documentedPlugins are the kinds whose documentation may stand in a YAML file beside them.
var documentedPlugins = []string{
	"become", "cache", "callback", "cliconf", "connection", "filter", "httpapi", "inventory", "lookup", "modules", "netconf",
	"shell", "strategy", "test", "vars",
}

// readDirectives reads the key `manifest` of a galaxy.yml.
func readDirectives(info *value.Dict) ([]directive, error) {
	manifest, pos := info.Dict("manifest"), info.KeyPos("manifest")
	if manifest == nil && info.Value("manifest") != nil {
		return nil, diag.Errorf(pos, `Invalid "manifest" provided: it must be a mapping`)
	}
	for key := range manifest.Named() {
		if key != "directives" && key != "omit_default_directives" {
			return nil, diag.Errorf(manifest.KeyPos(key), `Invalid "manifest" provided: it has no key '%s'`, key)
		}
	}
	own, isList := value.AsItems(manifest.Value("directives"))
	if !isList && manifest.Value("directives") != nil {
		return nil, diag.Errorf(manifest.KeyPos("directives"), `"manifest.directives" must be a list`)
	}
	lines := value.Strings(value.NewList(own...))
	if !manifest.True("omit_default_directives") {
		lines = withUsualDirectives(info, lines)
	} else if len(lines) == 0 {
		return nil, diag.Errorf(pos, `"manifest.omit_default_directives" is set without any "manifest.directives", so the collection would be empty`)
	}
	var rules []directive
	for _, line := range lines {
		more, err := parseDirective(line)
		if err != nil {
			return nil, diag.Errorf(manifest.KeyPos("directives"), "Invalid manifest directive: %w", err)
		}
		rules = append(rules, more...)
	}
	// Building writes these two itself.
	described, err := parseDirective("exclude " + manifestFile + " " + filesFile)
	return append(rules, described...), err
}

func withUsualDirectives(info *value.Dict, own []string) []string {
	lines := slices.Clone(usualContent)
	for _, kind := range documentedPlugins {
		lines = append(lines, "recursive-include plugins/"+kind+" *.yml *.yaml")
	}
	if file := text(info, "license_file"); file != "" {
		lines = append(lines, "include "+file)
	}
	return append(append(lines, own...),
		"exclude galaxy.yml galaxy.yaml "+archivePattern(info),
		"prune tests/output",
		"global-exclude /.* /__pycache__ *.pyc *.pyo *.bak *~ *.swp",
	)
}

func parseDirective(line string) ([]directive, error) {
	words := strings.Fields(line)
	if len(words) == 1 && !slices.Contains(directiveActions, words[0]) {
		words = []string{"include", words[0]}
	}
	if len(words) == 0 || !slices.Contains(directiveActions, words[0]) {
		return nil, fmt.Errorf("unknown action '%s'", append(words, "")[0])
	}
	action, globs := words[0], words[1:]
	start := "^/"
	switch {
	case len(globs) == 0:
		return nil, fmt.Errorf("'%s' needs a pattern", action)
	case action == "graft" || action == "prune":
		if len(globs) > 1 {
			return nil, fmt.Errorf("'%s' takes one folder", action)
		}
		start, globs = folderExpression(globs[0]), []string{"*"}
	case strings.HasPrefix(action, "recursive-"):
		if len(globs) == 1 {
			return nil, fmt.Errorf("'%s' needs a folder and a pattern", action)
		}
		start, globs = folderExpression(globs[0]), globs[1:]
	case strings.HasPrefix(action, "global-"):
		start = ""
	}
	var rules []directive
	for _, glob := range globs {
		pattern, err := regexp.Compile(start + globExpression(glob) + "$")
		if err != nil {
			return nil, fmt.Errorf("'%s' is not a valid pattern", glob)
		}
		rules = append(rules, directive{include: action == "graft" || strings.HasSuffix(action, "include"), pattern: pattern})
	}
	return rules, nil
}

var directiveActions = []string{
	"include", "exclude", "recursive-include", "recursive-exclude", "global-include", "global-exclude", "graft", "prune",
}

// folderExpression matches up to any depth below a folder.
func folderExpression(glob string) string {
	return "^/" + globExpression(strings.TrimSuffix(glob, "/")) + "/.*"
}

var globParts = regexp.MustCompile(`\[!?[^/\]]+\]|.`)

// globExpression is a glob as a regular expression. No wildcard matches a slash.
func globExpression(glob string) string {
	return globParts.ReplaceAllStringFunc(glob, func(part string) string {
		switch {
		case part == "*":
			return "[^/]*"
		case part == "?":
			return "[^/]"
		case strings.HasPrefix(part, "[!"):
			return "[^" + part[2:]
		case strings.HasPrefix(part, "[") && len(part) > 1:
			return part
		}
		return regexp.QuoteMeta(part)
	})
}

func includes(rules []directive, name string) bool {
	for _, rule := range slices.Backward(rules) {
		if rule.pattern.MatchString("/" + name) {
			return rule.include
		}
	}
	return false
}
