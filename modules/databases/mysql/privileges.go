package mysql

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
)

const (
	everything  = "*.*"
	grantOption = "GRANT"
	noPrivilege = "USAGE"
)

// access is what an account may do with one object.
type access struct {
	// object is SQL, with its names in backticks.
	object string
	// names are such as SELECT, or UPDATE (a, b) with the columns sorted.
	names []string
}

// privileges has one access for each object. A task without `priv` has nil.
type privileges []access

func (p privileges) on(object string) (names []string, listed bool) {
	at := slices.IndexFunc(p, func(a access) bool { return a.object == object })
	if at < 0 {
		return nil, false
	}
	return p[at].names, true
}

func (p privileges) without(object string) privileges {
	return slices.DeleteFunc(p, func(a access) bool { return a.object == object })
}

// parsePrivileges reads a task's `priv`.
func parsePrivileges(args module.Args) (wanted privileges, err error) {
	var entries []string
	switch given := args.Raw("priv").(type) {
	case nil:
		return nil, nil
	case string:
		entries = strings.Split(strings.TrimSpace(given), "/")
	case *value.Dict:
		if given.Len() == 0 { // it must not read as "revoke everything"
			return nil, errors.New("priv is an empty mapping: omit it to keep the privileges, or give `*.*:USAGE` to revoke them")
		}
		for object, names := range given.Named() {
			entries = append(entries, object+":"+value.Str(names))
		}
	default:
		return nil, fmt.Errorf("priv parameter must be str or dict but <class '%s'> was passed", value.TypeName(given))
	}
	for _, entry := range entries {
		colon := strings.LastIndexByte(entry, ':')
		if colon < 0 || len(splitNames(entry[colon+1:])) == 0 {
			return nil, fmt.Errorf("invalid privileges string: %s is not of the form database.table:PRIVILEGE", value.Repr(entry))
		}
		list := entry[colon+1:]
		if !args.Bool("column_case_sensitive") {
			list = strings.ToUpper(list)
		}
		object := objectSQL(strings.TrimSpace(entry[:colon]))
		wanted = append(wanted.without(object), access{object, splitNames(list)})
	}
	if _, listed := wanted.on(everything); !listed && !args.Bool("subtract_privs") {
		wanted = append(wanted, access{everything, []string{noPrivilege}})
	}
	return wanted, nil
}

// objectSQL quotes the two sides of the last dot.
func objectSQL(text string) string {
	kind := ""
	for _, routine := range []string{"FUNCTION ", "PROCEDURE "} {
		if rest, found := strings.CutPrefix(text, routine); found {
			kind, text = routine, rest
		}
	}
	sides := []string{text}
	if dot := strings.LastIndexByte(text, '.'); dot >= 0 {
		sides = []string{text[:dot], text[dot+1:]}
	}
	for i, side := range sides {
		if sides[i] = strings.Trim(side, "`"); sides[i] != "*" {
			sides[i] = identifier(sides[i])
		}
	}
	return kind + strings.Join(sides, ".")
}

var (
	namePattern  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([^,(]+)(?:\(([^)]*)\)?)?`) })
	grantPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("^GRANT (.+) ON (.+) TO ['`\"].*@(.*)$") })
	ansiName     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"]|"")*"`) })
)

// splitNames reads a list such as "select (b, `a`), INSERT".
func splitNames(list string) (names []string) {
	for _, parts := range namePattern().FindAllStringSubmatch(list, -1) {
		name := strings.ToUpper(strings.TrimSpace(parts[1]))
		if parts[2] != "" {
			var columns []string
			for column := range strings.SplitSeq(parts[2], ",") {
				columns = append(columns, strings.Trim(column, " \t\n`\""))
			}
			slices.Sort(columns)
			name += " (" + strings.Join(columns, ", ") + ")"
		}
		if name != "" {
			names = append(names, name)
		}
	}
	return names
}

// namesSQL writes privileges other than the grant option, with their columns quoted.
func namesSQL(names []string) (string, error) {
	var written []string
	for _, name := range names {
		words, columns, hasColumns := strings.Cut(name, " (")
		if strings.Trim(words, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_ ") != "" {
			return "", fmt.Errorf("%s is no privilege", value.Repr(words))
		}
		if hasColumns {
			quoted := strings.Split(strings.TrimSuffix(columns, ")"), ", ")
			for i, column := range quoted {
				quoted[i] = identifier(column)
			}
			words += " (" + strings.Join(quoted, ", ") + ")"
		}
		if name != grantOption {
			written = append(written, words)
		}
	}
	return strings.Join(written, ","), nil
}

// parseGrants reads the lines of SHOW GRANTS. Those about roles are passed over.
func parseGrants(lines []string, ansiQuotes bool) (held privileges, err error) {
	for _, line := range lines {
		parts := grantPattern().FindStringSubmatch(line)
		if parts == nil && !strings.HasPrefix(line, "GRANT ") && !strings.HasPrefix(line, "SET DEFAULT ROLE ") {
			return nil, fmt.Errorf("unable to parse the MySQL grant string: %s", line)
		}
		if parts == nil {
			continue
		}
		object := parts[2]
		if ansiQuotes {
			object = ansiName().ReplaceAllStringFunc(object, func(name string) string {
				return identifier(strings.ReplaceAll(name[1:len(name)-1], `""`, `"`))
			})
		}
		names, _ := held.on(object)
		names = append(names, splitNames(strings.Replace(parts[1], "ALL PRIVILEGES", "ALL", 1))...)
		if strings.Contains(parts[3], "WITH GRANT OPTION") {
			names = append(names, grantOption)
		}
		held = append(held.without(object), access{object, names})
	}
	return held, nil
}
