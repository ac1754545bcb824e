package origin

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// MinSecretLength keeps values such as "yes" and "8080" from masking half of each text.
const MinSecretLength = 6

const masked = "********"

// Texts holds the texts of secrets, to find them where origins can't: in a file that an earlier run wrote, say.
type Texts struct {
	mutex sync.Mutex
	texts map[string]bool
}

// Add takes each line of a secret too, since a template may indent it.
func (m *Texts) Add(secrets ...string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.texts == nil {
		m.texts = map[string]bool{}
	}
	for _, secret := range secrets {
		for _, text := range append(strings.Split(secret, "\n"), secret) {
			if text = strings.TrimSpace(text); utf8.RuneCountInString(text) >= MinSecretLength {
				m.texts[text] = true
			}
		}
	}
}

// IsEmpty reports whether there is nothing to mask.
func (m *Texts) IsEmpty() bool {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return len(m.texts) == 0
}

// Mask masks every stretch of text that belongs to a secret. Secrets may overlap.
func (m *Texts) Mask(text string) string {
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
