package catalog

import (
	_ "embed"
	"slices"
	"strings"
)

// moved has a line for each collection: its name, then the short module names that Ansible sends there.
// It tells a module that goplay lacks from a misspelt one, on a machine with no Ansible.
//
//go:embed moved.txt
var moved string

// movedTo returns the collection that has a module of this short name, or "".
func movedTo(name string) string {
	at := strings.Index(moved, " "+name+" ")
	if at < 0 {
		return ""
	}
	collection, _, _ := strings.Cut(moved[strings.LastIndexByte(moved[:at], '\n')+1:], " ")
	return collection
}

// wellKnown reports whether a collection is one that the `ansible` package may bring.
func wellKnown(collection string) bool {
	namespace, _, _ := strings.Cut(collection, ".")
	return slices.Contains([]string{"community", "ansible", "kubernetes", "microsoft"}, namespace) ||
		strings.Contains("\n"+moved, "\n"+collection+" ")
}
