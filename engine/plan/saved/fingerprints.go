package saved

import (
	"cmp"
	"slices"
	"strings"
)

// Kind is what a fingerprint is of.
type Kind string

// The kinds.
const (
	Variable Kind = "variable"
	Input    Kind = "input"
	Host     Kind = "host"
	Task     Kind = "task"
	Change   Kind = "change"
)

// Fingerprint stands for one thing that a plan rests on, or would do.
type Fingerprint struct {
	Kind Kind `json:"kind"`
	// Label is left out where it would show a secret or a value of -e.
	Label string `json:"label,omitempty"`
	// ID and Value are digests: of what it is, and of how it is.
	ID      string `json:"id"`
	Value   string `json:"value"`
	unnamed bool
}

// Basis is a plan's fingerprints before they are digested, with what they may be keyed with.
type Basis struct {
	items []Fingerprint
	// Secret says that something in it must not be open to guessing.
	Secret bool
	// Passwords are those of vaults. BootIDs are by host, and the controller's is under "".
	Passwords []string
	BootIDs   map[string]string
	// Hides reports whether a label must stay out of the file.
	Hides func(label string) bool
}

// Add adds one thing, in clear.
func (b *Basis) Add(kind Kind, id, label, value string) {
	b.items = append(b.items, Fingerprint{Kind: kind, Label: label, ID: string(kind) + " " + id, Value: value})
}

// AddUnnamed is Add for a label that may be shown, but must not be saved.
func (b *Basis) AddUnnamed(kind Kind, id, label, value string) {
	b.Add(kind, id, label, value)
	b.items[len(b.items)-1].unnamed = true
}

// Seal gives the file its fingerprints.
func (f *File) Seal(basis *Basis) (err error) {
	var d digester
	if basis.Secret {
		if f.Key, d, err = newKey(basis); err != nil {
			return err
		}
	}
	for _, item := range basis.items {
		sealed := Fingerprint{Kind: item.Kind, ID: d.digest(item.ID), Value: d.digest(item.ID + "\n" + item.Value)}
		if !item.unnamed && !basis.Hides(item.Label) {
			sealed.Label = item.Label
		}
		f.Fingerprints = append(f.Fingerprints, sealed)
	}
	return nil
}

// Differences says how a new plan differs from the saved one. Folder and home are those of now: a path below either
// may have moved with it.
func (f *File) Differences(basis *Basis, folder, home string) (differences []string) {
	d, reason := f.Key.open(basis)
	if reason != "" {
		return []string{reason}
	}
	left := map[string]Fingerprint{}
	for _, saved := range f.Fingerprints {
		left[saved.ID] = saved
	}
	moved := strings.NewReplacer(folder, f.Folder, home, f.Home)
	for _, item := range basis.items {
		id := item.ID
		if _, known := left[d.digest(id)]; !known {
			id = moved.Replace(id)
		}
		saved, known := left[d.digest(id)]
		delete(left, saved.ID)
		switch {
		case !known:
			differences = append(differences, "not in the plan: "+item.Label)
		case saved.Value != d.digest(id+"\n"+item.Value) && saved.Value != d.digest(id+"\n"+moved.Replace(item.Value)):
			differences = append(differences, "not as in the plan: "+item.Label)
		}
	}
	for _, saved := range f.Fingerprints {
		if _, unmatched := left[saved.ID]; unmatched {
			differences = append(differences, "only in the plan: "+cmp.Or(saved.Label, "a "+string(saved.Kind)+" whose name it doesn't keep"))
		}
	}
	return slices.Compact(differences)
}
