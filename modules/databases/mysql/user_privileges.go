package mysql

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
)

func (a *account) heldPrivileges() (privileges, error) {
	lines, err := a.texts("SHOW GRANTS FOR " + a.sql())
	if err != nil {
		return nil, err
	}
	return parseGrants(lines, strings.Contains(a.mode, "ANSI_QUOTES"))
}

// setPrivileges asks the server whether anything changed, since one privilege has several spellings.
func (a *account) setPrivileges(wanted privileges) error {
	if wanted == nil {
		return nil
	}
	before, err := a.heldPrivileges()
	if err != nil {
		return err
	}
	if err := a.revokeUnlisted(before, wanted); err != nil {
		return err
	}
	for _, want := range wanted {
		if _, listed := before.on(want.object); !listed && !a.Args.Bool("subtract_privs") {
			a.note("New privileges granted")
			if err := a.grant(want); err != nil {
				return err
			}
		}
	}
	for _, want := range wanted {
		if held, listed := before.on(want.object); listed {
			if err := a.adjust(want, held); err != nil {
				return err
			}
		}
	}
	after, err := a.heldPrivileges()
	a.changed = a.changed || !slices.EqualFunc(before, after, func(x, y access) bool { return x.object == y.object && slices.Equal(x.names, y.names) })
	return err
}

// revokeUnlisted spares root, which would otherwise be easy to lock out, and the right to act as another account.
func (a *account) revokeUnlisted(held, wanted privileges) error {
	if a.Args.Bool("append_privs") || a.Args.Bool("subtract_privs") || a.user == "root" {
		return nil
	}
	for _, old := range held {
		if _, listed := wanted.on(old.object); !listed && !slices.Contains(old.names, "PROXY") {
			a.note("Privileges updated")
			if err := a.revoke(old); err != nil {
				return err
			}
		}
	}
	return nil
}

func lacking(names, in []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(in, name) })
}

func shared(names, with []string) []string { return lacking(names, lacking(names, with)) }

// adjust changes the privileges on an object that the account has some on.
func (a *account) adjust(want access, held []string) error {
	added, removed := lacking(want.names, held), lacking(held, want.names)
	switch {
	case a.Args.Bool("append_privs"):
		removed = nil
	case a.Args.Bool("subtract_privs"):
		added, removed = nil, shared(want.names, held)
	case slices.Contains(added, "ALL") || slices.Contains(added, "ALL PRIVILEGES"):
		removed = shared(removed, []string{grantOption, "PROXY"}) // the rest is part of ALL
	}
	if slices.Equal(added, []string{grantOption}) {
		added = append(added, noPrivilege)
	}
	if len(added)+len(removed) == 0 {
		return nil
	}
	a.message = fmt.Sprintf("Privileges updated: granted %s, revoked %s", value.Repr(value.ListOf(added)), value.Repr(value.ListOf(removed)))
	a.changed = a.changed || a.Check
	if len(removed) > 0 {
		if err := a.revoke(access{want.object, removed}); err != nil {
			return err
		}
	}
	if len(added) == 0 {
		return nil
	}
	return a.grant(access{want.object, added})
}

func (a *account) grantAll(wanted privileges) error {
	for _, want := range wanted {
		if err := a.grant(want); err != nil {
			return err
		}
	}
	return nil
}

func (a *account) grant(want access) error {
	names, err := namesSQL(want.names)
	statement := "GRANT " + cmp.Or(names, noPrivilege) + " ON " + want.object + " TO " + a.sql()
	if slices.Contains(want.names, grantOption) {
		statement += " WITH GRANT OPTION"
	}
	if err == nil {
		err = a.change(statement)
	}
	if err != nil {
		return module.Failf(nil, "Error granting privileges, invalid priv string: %s , params: %s, query: %s , exception: %v.",
			strings.Join(want.names, ","), value.Repr(value.Tuple{a.user, a.host}), statement, err)
	}
	return nil
}

func (a *account) revoke(old access) error {
	names, err := namesSQL(lacking(old.names, []string{noPrivilege}))
	if err != nil {
		return err
	}
	from := " ON " + old.object + " FROM " + a.sql()
	var statements []string
	if slices.Contains(old.names, grantOption) {
		statements = append(statements, "REVOKE GRANT OPTION"+from)
	}
	if names != "" {
		statements = append(statements, "REVOKE "+names+from)
	}
	for _, statement := range statements {
		if err := a.change(statement); err != nil {
			return err
		}
	}
	return nil
}
