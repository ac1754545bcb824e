package plan

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"goplay/engine/origin"
	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/overlay"
)

const (
	localKind  = "local"
	defaultSSH = 22
)

// machines finds each machine's overlay, by a host's name or by where its connection leads.
type machines struct {
	mutex sync.Mutex
	list  []*machine
	byKey map[string]*machine
	// addresses holds, for each name, the key of where its connection first led.
	addresses map[string]string
}

// machineKey names where a connection leads, by nothing that may hold a secret.
func machineKey(to action.Endpoint) string {
	if to.Kind == localKind {
		return localKind
	}
	return fmt.Sprint(to.Kind, " ", to.Address, " ", cmp.Or(to.Port, defaultSSH))
}

func (ms *machines) at(name string, to action.Endpoint) *machine {
	keys := []string{localKind}
	if to.Kind != localKind {
		keys = []string{"host " + name, fmt.Sprint("at ", machineKey(to), to.SSHArgs)}
	}
	ms.mutex.Lock()
	defer ms.mutex.Unlock()
	if ms.byKey == nil {
		ms.byKey, ms.addresses = map[string]*machine{}, map[string]string{}
	}
	if to.Kind != "" {
		ms.addresses[name] = cmp.Or(ms.addresses[name], machineKey(to))
	}
	m := cmp.Or(ms.byKey[keys[0]], ms.byKey[keys[len(keys)-1]])
	if m == nil {
		m = newMachine(rand.Text())
		ms.list = append(ms.list, m)
	}
	for _, key := range keys {
		ms.byKey[key] = m
	}
	return m
}

func (ms *machines) all() []*machine {
	ms.mutex.Lock()
	defer ms.mutex.Unlock()
	return slices.Clone(ms.list)
}

func (ms *machines) addressOf(name string) string { return ms.addresses[name] }

// bootIDs gives those that the machines have told, by host. The controller's is under "".
func (ms *machines) bootIDs() map[string]string {
	ids := map[string]string{"": overlay.BootID()}
	for name, address := range ms.addresses {
		if m := ms.byKey["host "+name]; address != localKind && m != nil && m.bootID != "" {
			ids[name] = m.bootID
		}
	}
	return ids
}

// controller returns the overlay of the machine that goplay runs on.
func (p *Plan) controller() *machine { return p.machines.at("", action.Endpoint{Kind: localKind}) }

// unsettled gives a *value.Unknown for a path or a pattern on the controller that an earlier task would or may change.
func (p *Plan) unsettled(path string) error {
	controller := p.controller()
	if !controller.pending() {
		return nil
	}
	path, _ = filepath.Abs(path) // it fails only without a working folder
	inRealFolder := filepath.Join(origin.RealPath(filepath.Dir(path)), filepath.Base(path))
	for _, name := range slices.Compact([]string{path, inRealFolder, origin.RealPath(path)}) {
		if task := controller.changer(name); task != "" {
			return &value.Unknown{Task: task}
		}
	}
	return nil
}
