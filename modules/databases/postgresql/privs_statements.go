package postgresql

import (
	"maps"
	"slices"
	"strings"

	"goplay/internal/sdk/module"
)

// statements gives the grant's SQL. owners are its `target_roles`.
func (g *grant) statements(owners string) ([]string, error) {
	if g.kindName == defaultsKind {
		return g.defaultStatements(owners)
	}
	subject, err := g.subject()
	if g.revoke {
		return []string{"REVOKE " + subject + " FROM " + g.grantees}, err
	}
	statements := []string{"GRANT " + subject + " TO " + g.grantees + g.withOption()}
	if g.passOn == false {
		statements = append(statements, "REVOKE "+g.option()+" FOR "+subject+" FROM "+g.grantees)
	}
	return statements, err
}

// subject is what is granted: roles, or privileges on objects.
func (g *grant) subject() (string, error) {
	privileges := strings.ReplaceAll(strings.Join(g.privileges, ","), "_", " ")
	if g.objects == allInSchema {
		return privileges + " ON ALL " + g.kind.plural + " IN SCHEMA " + identifier(g.schema), nil
	}
	names, err := g.objectNames()
	if g.kindName == groupKind {
		return names, err
	}
	return privileges + " ON " + strings.ReplaceAll(g.kindName, "_", " ") + " " + names, err
}

func (g *grant) option() string {
	if g.kindName == groupKind {
		return "ADMIN OPTION"
	}
	return "GRANT OPTION"
}

func (g *grant) withOption() string {
	if g.passOn == true {
		return " WITH " + g.option()
	}
	return ""
}

// defaultPrivileges lists what can be granted on each kind of future object.
var defaultPrivileges = map[string][]string{
	"TABLES":    {"ALL", "SELECT", "INSERT", "UPDATE", "DELETE", "TRUNCATE", "REFERENCES", "TRIGGER", "MAINTAIN"},
	"SEQUENCES": {"ALL", "SELECT", "UPDATE", "USAGE"},
	"FUNCTIONS": {"ALL", "EXECUTE"},
	"TYPES":     {"ALL", "USAGE"},
	"SCHEMAS":   {"CREATE", "USAGE"},
}

var allDefaultKinds = []string{"TABLES", "FUNCTIONS", "SEQUENCES", "TYPES"}

func (g *grant) defaultKinds() ([]string, error) {
	kinds := upperWords(g.objects)
	if g.objects == "ALL_DEFAULT" {
		kinds = allDefaultKinds
	}
	if unknown := outside(kinds, slices.Collect(maps.Keys(defaultPrivileges))); len(unknown) > 0 {
		return nil, module.Failf(nil, "Invalid Object set specified: %s", setText(unknown))
	}
	fitting := slices.DeleteFunc(slices.Clone(kinds), func(kind string) bool { return len(outside(g.privileges, defaultPrivileges[kind])) > 0 })
	if len(fitting) < len(kinds) {
		return nil, module.Failf(nil, "Invalid priv specified. Valid object for priv: %s. Objects: %s", setText(fitting), setText(kinds))
	}
	return kinds, nil
}

// defaultStatements replace the grantees' default privileges. As in Ansible, revoking takes all of them, on every kind.
func (g *grant) defaultStatements(owners string) (statements []string, err error) {
	kinds, err := g.defaultKinds()
	if err != nil {
		return nil, err
	}
	alter := "ALTER DEFAULT PRIVILEGES"
	if owners != "" {
		var names []string
		for name := range strings.SplitSeq(owners, ",") {
			names = append(names, identifier(name))
		}
		alter += " FOR ROLE " + strings.Join(names, ",")
	}
	if g.schema != "" {
		alter += " IN SCHEMA " + identifier(g.schema)
	}
	cleared, granted := kinds, kinds
	if g.revoke {
		cleared, granted = allDefaultKinds, nil
	}
	for _, kind := range cleared {
		statements = append(statements, alter+" REVOKE ALL ON "+kind+" FROM "+g.grantees)
	}
	for _, kind := range granted {
		statements = append(statements, alter+" GRANT "+strings.Join(g.privileges, ",")+" ON "+kind+" TO "+g.grantees+g.withOption())
	}
	return statements, nil
}
