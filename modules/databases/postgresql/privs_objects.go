package postgresql

import (
	"regexp"
	"strings"
	"sync"

	"goplay/internal/sdk/module"
)

// objectKind says where the catalog keeps the access to one kind of object.
type objectKind struct {
	catalog, nameColumn, accessColumn string
	// schemaColumn is "" for a kind that lives in no schema.
	schemaColumn string
	// condition tells it from the other kinds in its catalog.
	condition string
	// plural is its word in ALL … IN SCHEMA, if it has one.
	plural string
}

const routines = "pg_proc"

var objectKinds = map[string]objectKind{
	"table":                {"pg_class", "relname", "relacl", "relnamespace", "relkind IN ('r', 'p', 'v', 'm', 'f')", "TABLES"},
	"sequence":             {"pg_class", "relname", "relacl", "relnamespace", "relkind = 'S'", "SEQUENCES"},
	"function":             {routines, "proname", "proacl", "pronamespace", "prokind = 'f'", "FUNCTIONS"},
	"procedure":            {routines, "proname", "proacl", "pronamespace", "prokind = 'p'", "PROCEDURES"},
	"type":                 {catalog: "pg_type", nameColumn: "typname", accessColumn: "typacl", schemaColumn: "typnamespace"},
	"database":             {catalog: "pg_database", nameColumn: "datname", accessColumn: "datacl"},
	"schema":               {catalog: "pg_namespace", nameColumn: "nspname", accessColumn: "nspacl"},
	"language":             {catalog: "pg_language", nameColumn: "lanname", accessColumn: "lanacl"},
	"tablespace":           {catalog: "pg_tablespace", nameColumn: "spcname", accessColumn: "spcacl"},
	"foreign_data_wrapper": {catalog: "pg_foreign_data_wrapper", nameColumn: "fdwname", accessColumn: "fdwacl"},
	"foreign_server":       {catalog: "pg_foreign_server", nameColumn: "srvname", accessColumn: "srvacl"},
	"parameter":            {catalog: "pg_parameter_acl", accessColumn: "paracl"},
	defaultsKind:           {catalog: "pg_default_acl", accessColumn: "defaclacl", schemaColumn: "defaclnamespace"},
	groupKind:              {catalog: "pg_auth_members", nameColumn: "pg_get_userbyid(roleid)", accessColumn: "(roleid, member, grantor, admin_option)"},
}

// accessQuery lists who may use the grant's objects, in a fixed order.
func (g *grant) accessQuery(version int) string {
	kind, conditions := g.kind, []string{"true"}
	// A routine that is named counts whatever its kind, so an aggregate does too.
	if kind.condition != "" && (kind.catalog != routines || g.objects == allInSchema && version >= 110000) {
		conditions = append(conditions, kind.condition)
	}
	if g.schema != "" {
		conditions = append(conditions, kind.schemaColumn+" IN (SELECT oid FROM pg_catalog.pg_namespace WHERE nspname = "+literal(g.schema)+")")
	}
	if kind.nameColumn != "" && g.objects != allInSchema {
		var names []string
		for name := range strings.SplitSeq(g.objects, ",") {
			if kind.catalog == routines {
				name, _, _ = strings.Cut(name, "(")
			}
			names = append(names, literal(name))
		}
		conditions = append(conditions, kind.nameColumn+" IN ("+strings.Join(names, ", ")+")")
	}
	return "SELECT " + kind.accessColumn + "::text AS access FROM pg_catalog." + kind.catalog +
		" WHERE " + strings.Join(conditions, " AND ") + " ORDER BY 1"
}

// argumentTypes is a list of types and the bracket that ends it, with nothing that could end the statement.
var argumentTypes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([\pL\w\s:.$%\[\]]|"[^"]*"|\([\d\s:]*\))*\)\s*$`)
})

// objectNames writes the grant's objects.
func (g *grant) objectNames() (string, error) {
	var written []string
	for name := range strings.SplitSeq(g.objects, ",") {
		signature := ""
		if g.kind.catalog == routines {
			routine, types, found := strings.Cut(name, "(")
			if !found || !argumentTypes().MatchString(types) {
				return "", module.Failf(nil, `Illegal function / procedure signature: "%s".`, name)
			}
			name, signature = routine, "("+strings.ReplaceAll(types, ":", ",")
		}
		name = identifier(name) + signature
		if g.schema != "" {
			name = identifier(g.schema) + "." + name
		}
		written = append(written, name)
	}
	return strings.Join(written, ","), nil
}
