// Package names takes apart the names of modules and other plugins. Nothing else in goplay does.
package names

import (
	"slices"
	"strings"
)

// The two collections that Ansible itself provides.
const (
	// Builtin holds Ansible's own plugins, and redirects those that have moved to other collections.
	Builtin = "ansible.builtin"
	// Legacy is what a name without a collection means: the project's own plugin, and otherwise Builtin's.
	Legacy = "ansible.legacy"
)

// Plugin is a plugin's name as somebody wrote it: "copy", "ansible.builtin.copy" or "community.general.ufw".
type Plugin string

// In returns the full name of a collection's plugin.
func In(collection, name string) Plugin { return Plugin(collection + "." + name) }

// Split cuts the name into "namespace.collection" and the rest, which has further dots if the plugin lies in a
// subfolder. A name without a collection is all rest.
func (p Plugin) Split() (collection, rest string) {
	namespace, tail, _ := strings.Cut(string(p), ".")
	name, rest, qualified := strings.Cut(tail, ".")
	if !qualified || namespace == "" || name == "" {
		return "", string(p)
	}
	return string(p[:len(namespace)+1+len(name)]), rest
}

// Collection is the collection that the name gives, or "".
func (p Plugin) Collection() string {
	collection, _ := p.Split()
	return collection
}

// Short is the part after the last dot. It suits messages, but plugins of two collections may share it.
func (p Plugin) Short() string { return string(p[strings.LastIndexByte(string(p), '.')+1:]) }

// Within gives the name by which a table of native plugins knows it. That is the name without its collection, if
// the collection is Ansible's own or one of homes, to which Ansible redirects the table's short names. Any other
// name stays whole, so that a stranger's plugin is never taken for a native one.
func (p Plugin) Within(homes ...string) string {
	collection, rest := p.Split()
	if collection == Builtin || collection == Legacy || slices.Contains(homes, collection) {
		return rest
	}
	return string(p)
}

// Project gives the name of the project's own plugin that p may mean. It reports false for a name that only a
// collection can answer.
func (p Plugin) Project() (name string, possible bool) {
	collection, rest := p.Split()
	return rest, collection == "" || collection == Legacy
}

// Spellings lists the names under which Ansible finds a collection's plugin that it redirects: the full one, the
// short one, and the short one in each of its own collections.
func (p Plugin) Spellings() []string {
	short := p.Short()
	return []string{string(p), short, string(In(Builtin, short)), string(In(Legacy, short))}
}
