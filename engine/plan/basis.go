package plan

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"goplay/engine/plan/saved"
	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/internal/sdk/overlay"
)

// Basis lists all that a saved plan rests on: the inputs, the hosts, and what each job would do to the state that it
// found. Extra holds the variables of -e, and config is the path of ansible.cfg or "".
func (p *Plan) Basis(extra *value.Dict, config string) (*saved.Basis, error) {
	basis := &saved.Basis{Secret: p.sawSecret.Load() || p.ShowSecrets || extra.Len() > 0, BootIDs: p.machines.bootIDs(), Hides: p.hides(extra)}
	for name, v := range extra.Named() {
		basis.Add(saved.Variable, name, "the variable "+name+" of -e", value.Repr(v))
	}
	p.inputs.add(config)
	if err := p.addInputs(basis, extra); err != nil {
		return nil, err
	}
	for _, host := range slices.Sorted(maps.Keys(p.hosts)) {
		basis.Add(saved.Host, host, "the host "+host, p.machines.addressOf(host))
	}
	changes := taskChanges{}
	for _, key := range slices.SortedFunc(maps.Keys(p.steps), func(a, b stepKey) int { return cmp.Compare(a.host+" "+a.address, b.host+" "+b.address) }) {
		p.steps[key].addTo(basis, changes)
	}
	changes.addTo(basis)
	for _, m := range p.machines.all() {
		basis.Secret = basis.Secret || m.holdsPrivate()
	}
	return basis, nil
}

func (p *Plan) addInputs(basis *saved.Basis, extra *value.Dict) error {
	// A file of -e counts by its variables, and may lie anywhere next time.
	ofExtra := map[string]bool{}
	for name := range extra.Named() {
		ofExtra[extra.KeyPos(name).File] = true
	}
	for _, path := range p.inputFiles() {
		if ofExtra[path] {
			continue
		}
		digest, err := fileDigest(path)
		if err != nil {
			return err
		}
		basis.Secret = basis.Secret || overlay.IsPrivate(path, ownMode(path))
		basis.Add(saved.Input, path, "the file "+place(diag.Pos{File: path}), digest)
	}
	return nil
}

// ownMode answers for one file alone. A checkout often lies in a closed home folder, which says nothing about it.
func ownMode(path string) func(string) (uint32, bool) {
	return func(name string) (uint32, bool) {
		info, err := os.Stat(name)
		if name != path || err != nil {
			return 0, false
		}
		return uint32(info.Mode().Perm()), true
	}
}

func fileDigest(path string) (string, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrPermission) {
		return "unreadable", nil
	}
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hex.EncodeToString(hash.Sum(nil)), err
}

// addTo leaves out a step that does nothing, which keeps the file small.
func (s *step) addTo(basis *saved.Basis, changes taskChanges) {
	id := s.host + " " + s.address
	task := fmt.Sprintf("%s on %s", strings.TrimSpace(s.name+" ("+s.place+")"), s.host)
	if s.open {
		basis.Add(saved.Task, id, "the task "+task+", "+string(s.status), string(s.status)+"\n"+s.arguments)
	} else if len(s.intents) > 0 && s.arguments != "" {
		basis.Add(saved.Task, id, "the task "+task, s.arguments)
	}
	for _, change := range s.intents {
		change = change.settled()
		id := strings.Join([]string{s.address, change.machine, change.subject}, "\n")
		if changes[id] == nil {
			changes[id] = &taskChange{label: change.label + ", by " + task, secret: change.secret}
		}
		changes[id].forms = append(changes[id].forms, fmt.Sprintf("%q", []string{
			change.before.state, change.before.content, change.after.state, change.after.content, change.seen,
		}))
	}
}

// taskChanges gathers what each task does to each subject, for all the hosts whose jobs meet on that machine.
type taskChanges map[string]*taskChange

type taskChange struct {
	label  string
	secret bool
	forms  []string
}

func (c taskChanges) addTo(basis *saved.Basis) {
	for _, id := range slices.Sorted(maps.Keys(c)) {
		forms := strings.Join(slices.Compact(slices.Sorted(slices.Values(c[id].forms))), "\n")
		if c[id].secret {
			basis.AddUnnamed(saved.Change, id, c[id].label, forms)
		} else {
			basis.Add(saved.Change, id, c[id].label, forms)
		}
	}
}

// hides gives the test for a label that holds a secret, or a value of -e.
func (p *Plan) hides(extra *value.Dict) func(label string) bool {
	p.masks.Add(p.files.Secrets()...)
	var values []string
	for _, v := range leaves(extra) {
		if text := value.Str(v); text != "" {
			values = append(values, strings.ToLower(text))
		}
	}
	return func(label string) bool {
		lower := strings.ToLower(label)
		return p.masks.Mask(label) != label || slices.ContainsFunc(values, func(text string) bool { return strings.Contains(lower, text) })
	}
}

// holdsPrivate reports whether an intent may tell of something that not everybody may read.
func (m *machine) holdsPrivate() bool {
	for name := range m.files {
		if m.isHidden(name, diffStyle{}) {
			return true
		}
	}
	return slices.ContainsFunc(m.once, func(c Change) bool { return c.Before.Value != "" })
}
