package packages

import (
	"regexp"
	"slices"
	"strings"

	"goplay/internal/sdk/module"
)

// pipRequirements returns `name` as whole requirements, with `version` joined on.
func pipRequirements(args module.Args) (requirements []string, err error) {
	// Reading text as a list cuts `foo>1,<2` and `foo[a,b]` at their commas.
	for _, piece := range commaSeparated(args.Strings("name")) {
		last := len(requirements) - 1
		if last >= 0 && (strings.ContainsAny(piece[:1], "<>=!~") && !strings.HasPrefix(piece, "~/") ||
			strings.Count(requirements[last], "[") > strings.Count(requirements[last], "]")) {
			requirements[last] += "," + piece
		} else {
			requirements = append(requirements, piece)
		}
	}
	switch version := strings.TrimSpace(args.String("version")); {
	case args.Given("version") && args.String("state") == "latest":
		return nil, module.Failf(nil, "version is incompatible with state=latest")
	case version == "" || len(requirements) == 0:
	case len(requirements) > 1:
		return nil, module.Failf(nil, "'version' argument is ambiguous when installing multiple package distributions. "+
			"Please specify version restrictions next to each package in 'name' argument.")
	case strings.ContainsAny(requirements[0], "<>=") && !isURL(requirements[0]):
		return nil, module.Failf(nil, "The 'version' argument conflicts with any version specifier provided along with a package name. "+
			"Please keep the version specifier, but remove the 'version' argument.")
	case '0' <= version[0] && version[0] <= '9':
		requirements[0] += "==" + version
	default:
		requirements[0] += version
	}
	return requirements, nil
}

func fromVersionControl(requirement string) bool {
	system, _, found := strings.Cut(requirement, "+")
	return found && slices.Contains([]string{"git", "hg", "svn", "bzr"}, system)
}

// pipSatisfied reports whether one of the name==version lines meets a requirement.
func pipSatisfied(requirement string, frozen []string) bool {
	parts := regexp.MustCompile(`^([\w.-]+)\s*(?:\[.*?\])?([^;]*)`).FindStringSubmatch(requirement)
	canonical := strings.NewReplacer("_", "-", ".", "-")
	return parts != nil && slices.ContainsFunc(frozen, func(line string) bool {
		name, version, _ := strings.Cut(line, "==")
		return strings.EqualFold(canonical.Replace(name), canonical.Replace(parts[1])) &&
			!slices.ContainsFunc(commaSeparated(parts[2:]), func(clause string) bool { return !meetsClause(version, clause) })
	})
}

// meetsClause applies one clause of a version specifier, such as >=1.2, ~=1.4 or ==2.*.
func meetsClause(version, clause string) bool {
	wanted := strings.TrimLeft(clause, "<>=!~ ")
	operator := strings.TrimSpace(strings.TrimSuffix(clause, wanted))
	order := compareDebVersions(sortablePythonVersion(version), sortablePythonVersion(wanted))
	startsWith := func(prefix string) bool { return strings.HasPrefix(version+".0.0.", prefix) }
	switch prefix, wildcard := strings.CutSuffix(wanted, "*"); {
	case wildcard:
		return startsWith(prefix) == (operator == "==")
	case operator == "!=":
		return order != 0
	case operator == "~=":
		return order >= 0 && startsWith(wanted[:strings.LastIndexByte(wanted, '.')+1])
	}
	return holds(order, operator)
}

// sortablePythonVersion rewrites a version so that Debian's ordering is PEP 440's: 1.0.dev1 < 1.0rc1 < 1.0 = 1.0.0.
func sortablePythonVersion(version string) string {
	version, _, _ = strings.Cut(strings.ToLower(version), "+")
	suffix := strings.TrimLeft(version, "0123456789.!")
	release := strings.TrimSuffix(strings.TrimSuffix(version, suffix), ".")
	for strings.HasSuffix(release, ".0") {
		release = strings.TrimSuffix(release, ".0")
	}
	marks := strings.NewReplacer("dev", "~~", "alpha", "~a", "beta", "~b", "rc", "~c", "a", "~a", "b", "~b", "post", "+", ".", "", "-", "", "_", "")
	return strings.Replace(release, "!", ":", 1) + marks.Replace(suffix)
}
