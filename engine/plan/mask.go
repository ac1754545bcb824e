package plan

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"goplay/internal/base/diag"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
)

// Origins can't tell that a file on the host holds a secret which an earlier run put there. So whatever a plan shows
// is also searched for the text of every vault's value and every prompt's answer.

// minSecretLength keeps values such as "yes" and "8080" from masking half of each diff.
const minSecretLength = 6

const (
	masked         = "********"
	hiddenByNoLog  = "(hidden by no_log)"
	hiddenAsSecret = "(hidden, since it may hold a secret)"
)

// masks holds the texts of secrets.
type masks struct {
	mutex sync.Mutex
	texts map[string]bool
}

// add takes each line of a secret too, since a template may indent it.
func (m *masks) add(secrets ...string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.texts == nil {
		m.texts = map[string]bool{}
	}
	for _, secret := range secrets {
		for _, text := range append(strings.Split(secret, "\n"), secret) {
			if text = strings.TrimSpace(text); utf8.RuneCountInString(text) >= minSecretLength {
				m.texts[text] = true
			}
		}
	}
}

// apply masks every stretch of text that belongs to a secret. Secrets may overlap.
func (m *masks) apply(text string) string {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	var stretches [][2]int
	for secret := range m.texts {
		for from := 0; ; from++ {
			at := strings.Index(text[from:], secret)
			if at < 0 {
				break
			}
			from += at
			stretches = append(stretches, [2]int{from, from + len(secret)})
		}
	}
	slices.SortFunc(stretches, func(a, b [2]int) int { return a[0] - b[0] })
	var out strings.Builder
	done := 0
	for _, stretch := range stretches {
		if stretch[0] >= done {
			out.WriteString(text[done:stretch[0]] + masked)
		}
		done = max(done, stretch[1])
	}
	return out.String() + text[done:]
}

// masker returns the function that masks every secret that is known by now.
func (p *Plan) masker() func(string) string {
	if p.ShowSecrets {
		return func(text string) string { return text }
	}
	// Opening a vault takes time, so it waits until there is something to mask.
	load := sync.OnceFunc(func() { p.masks.add(p.files.Secrets()...) })
	return func(text string) string {
		if len(text) < minSecretLength {
			return text
		}
		load()
		return p.masks.apply(text)
	}
}

// MaskError returns err, or an error like it whose message holds no secret.
func (p *Plan) MaskError(err error) error {
	if err == nil {
		return nil
	}
	message := p.masker()(err.Error())
	if message == err.Error() {
		return err
	}
	pos, _ := diag.Locate(err)
	return &diag.Error{Pos: pos, Message: message, Exit: diag.ExitCode(err), Cause: errors.New(message)}
}

// Masker is the subscriber that goes before the outputs, and masks what they print of an event during a plan.
func (p *Plan) Masker() event.Subscriber { return eventMasker{p} }

type eventMasker struct{ plan *Plan }

func (m eventMasker) Handle(e event.Event) {
	p := m.plan
	switch e := e.(type) {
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
