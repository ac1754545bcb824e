package output

import (
	"fmt"
	"os"
	"strings"

	"goplay/internal/format/settings"
	"goplay/internal/py/pwd"
	"goplay/internal/py/pytime"
)

// logFile is log_path. A nil one logs nothing.
type logFile struct {
	file   *os.File
	who    string
	levels bool
}

func openLog(s *settings.Settings) (*logFile, error) {
	file, err := os.OpenFile(s.LogPath, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	name := fmt.Sprintf("uid=%d", os.Getuid())
	if current := pwd.Current(); current != nil {
		name = current.Name
	}
	return &logFile{file, fmt.Sprintf("p=%d u=%s n=ansible", os.Getpid(), name), s.Dialect.LogsLevel}, nil
}

func (l *logFile) write(t tone, text string) {
	if l == nil || t == debugTone { // Ansible leaves those out too
		return
	}
	level := ""
	if l.levels {
		level = logLevel(t)
	}
	// One write a line keeps apart the runs that share a file.
	fmt.Fprintf(l.file, "%s %s %s| %s\n", pytime.Now().Format("2006-01-02 15:04:05,000"), l.who, level, strings.TrimLeft(text, "\n"))
}

func logLevel(t tone) string {
	switch t {
	case errorTone, unreachableTone:
		return "ERROR"
	case warnTone, deprecateTone:
		return "WARNING"
	}
	return "INFO"
}

func (l *logFile) close() {
	if l != nil {
		l.file.Close()
	}
}
