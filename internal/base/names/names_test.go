package names

import "testing"

func TestPartsOfAName(t *testing.T) {
	for _, c := range []struct {
		name                      Plugin
		collection, short, within string
		project                   bool
	}{
		{"copy", "", "copy", "copy", true},
		{"ansible.builtin.copy", Builtin, "copy", "copy", false},
		{"ansible.legacy.copy", Legacy, "copy", "copy", true},
		{"community.general.doas", "community.general", "doas", "doas", false},
		{"acme.tools.copy", "acme.tools", "copy", "acme.tools.copy", false},
		{"acme.tools.files.copy", "acme.tools", "copy", "acme.tools.files.copy", false},
		{"ansible.builtinx.copy", "ansible.builtinx", "copy", "ansible.builtinx.copy", false},
		{"old.name", "", "name", "old.name", true},
		{"", "", "", "", true},
	} {
		_, project := c.name.Project()
		collection, short, within := c.name.Collection(), c.name.Short(), c.name.Within("community.general")
		if collection != c.collection || short != c.short || within != c.within || project != c.project {
			t.Errorf("%q gives collection %q, short %q, within %q, project %v", c.name, collection, short, within, project)
		}
	}
}
