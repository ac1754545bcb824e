package connection

import (
	"strings"
	"sync"

	"goplay/internal/sdk/host"
)

// limitedText collects output up to the limit that modules' commands have. It is safe for concurrent use.
type limitedText struct {
	overflow func()

	mu sync.Mutex
	// pieces are joined only at the end, as a growing buffer would take several times the limit.
	pieces []string
	size   int
}

func (t *limitedText) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.size += len(p); t.size > host.OutputLimit {
		t.pieces = nil
		t.overflow()
		return 0, host.ErrOutputLimit
	}
	if last := len(t.pieces) - 1; last >= 0 && len(t.pieces[last]) < 256 {
		t.pieces[last] += string(p)
	} else {
		t.pieces = append(t.pieces, string(p))
	}
	return len(p), nil
}

func (t *limitedText) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.Join(t.pieces, "")
}
