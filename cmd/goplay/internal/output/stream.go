package output

import (
	"strings"

	"goplay/internal/base/event"
)

// maxPendingLine bounds what is held back for a command that never ends its line.
const maxPendingLine = 16 << 10

// stream prints commands' output as it comes, a whole line at a time, after the host's name.
type stream struct {
	*Console
	toStderr bool
	pending  map[streamSource]string
}

type streamSource struct {
	host   string
	stderr bool
}

func (s *stream) Handle(e event.Event) {
	switch e := e.(type) {
	case *event.CommandOutput:
		if !e.Task.NoLog {
			s.add(streamSource{e.Host, e.Stderr}, e.Text)
		}
	case *event.Result:
		s.finish(e.Host)
	case *event.ItemResult:
		s.finish(e.Host)
	case *event.Retry:
		s.finish(e.Host)
	}
}

func (s *stream) add(source streamSource, text string) {
	text = s.pending[source] + text
	delete(s.pending, source)
	for line := range strings.Lines(text) {
		if strings.HasSuffix(line, "\n") || len(line) > maxPendingLine {
			s.printLine(source, line)
		} else {
			s.pending[source] = line
		}
	}
}

func (s *stream) finish(host string) {
	for _, source := range [...]streamSource{{host, false}, {host, true}} {
		if line, ok := s.pending[source]; ok {
			s.printLine(source, line)
			delete(s.pending, source)
		}
	}
}

func (s *stream) printLine(source streamSource, line string) {
	t, mark := plain, " | "
	if source.stderr {
		t, mark = warnTone, " ! "
	}
	s.printTo(s.toStderr, t, source.host+mark+strings.TrimRight(line, "\r\n"))
}
