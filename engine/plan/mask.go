package plan

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"goplay/engine/origin"
	"goplay/internal/base/diag"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
)

// Origins can't tell that a file on the host holds a secret which an earlier run put there. So whatever a plan shows
// is also searched for the text of every vault's value and every prompt's answer.

const (
	hiddenByNoLog  = "(hidden by no_log)"
	hiddenAsSecret = "(hidden, since it may hold a secret)"
)

// masker returns the function that masks every secret that is known by now.
func (p *Plan) masker() func(string) string {
	if p.ShowSecrets {
		return func(text string) string { return text }
	}
	// Opening a vault takes time, so it waits until there is something to mask.
	load := sync.OnceFunc(func() { p.masks.Add(p.files.Secrets()...) })
	return func(text string) string {
		if len(text) < origin.MinSecretLength {
			return text
		}
		load()
		return p.masks.Mask(text)
	}
}

// MaskError returns err, or an error like it whose message holds no secret.
func (p *Plan) MaskError(err error) error {
	if err == nil {
		return nil
	}
	message := p.masker()(err.Error())
	if p.playReadsEnvironment.Load() && !p.ShowSecrets {
		var environment origin.Texts
		for _, entry := range os.Environ() {
			if _, text, _ := strings.Cut(entry, "="); !filepath.IsAbs(text) { // errors name paths
				environment.Add(text)
			}
		}
		message = environment.Mask(message)
	}
	if message == err.Error() {
		return err
	}
	pos, _ := diag.Locate(err)
	return &diag.Error{Pos: pos, Message: message, Exit: diag.ExitCode(err), Cause: errors.New(message)}
}

// Subscriber goes before the outputs, and masks what they print of an event during a plan.
func (p *Plan) Subscriber() event.Subscriber { return eventMasker{p} }

type eventMasker struct{ plan *Plan }

func (m eventMasker) Handle(e event.Event) {
	p := m.plan
	switch e := e.(type) {
	case *event.PlayStart:
		p.addHosts(e.Hosts)
	case *event.Warning:
		e.Text = p.masker()(e.Text)
	case *event.Fault:
		e.Error = p.MaskError(e.Error)
	case *event.Result:
		e.Error = p.MaskError(e.Error)
	case *event.ItemResult:
		if _, unknown := errors.AsType[*value.Unknown](e.Error); unknown { // that leaves its task undecided, and is no fault
			e.Error = nil
		}
		e.Error = p.MaskError(e.Error)
	}
}
