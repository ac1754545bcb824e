package output

import (
	"fmt"
	"slices"
	"strings"

	"goplay/internal/base/event"
	"goplay/internal/base/value"
)

func (f *defaultFormat) recap(e *event.Recap) {
	f.banner("PLAY RECAP")
	unpainted := func(_ tone, text string) string { return text }
	paint := func(t tone, text string) string { return f.paint(false, t, text) }
	hostWidth := 26
	if f.palette[okTone] != "" {
		hostWidth = 37 // leaves room for the escape codes
	}
	for _, stats := range e.Hosts {
		logged := ""
		if f.log != nil {
			logged = recapLine(stats, 26, unpainted)
		}
		f.printPainted(recapLine(stats, hostWidth, paint), logged)
	}
	f.write(false, "")
	if f.settings.ShowCustomStats && e.Custom.Len() > 0 {
		f.customStats(e.Custom)
	}
	if f.settings.Check && f.settings.CheckModeMarkers {
		f.banner("DRY RUN")
	}
}

func recapLine(stats event.HostStats, hostWidth int, paint func(tone, string) string) string {
	hostTone := okTone
	if stats.Failed+stats.Unreachable > 0 {
		hostTone = errorTone
	} else if stats.Changed > 0 {
		hostTone = changedTone
	}
	line := fmt.Appendf(nil, "%-*s :", hostWidth, paint(hostTone, stats.Host))
	for _, column := range [...]struct {
		name  string
		count int
		tone  tone
	}{
		{"ok", stats.OK, okTone}, {"changed", stats.Changed, changedTone}, {"unreachable", stats.Unreachable, unreachableTone},
		{"failed", stats.Failed, errorTone}, {"skipped", stats.Skipped, skipTone}, {"rescued", stats.Rescued, okTone},
		{"ignored", stats.Ignored, warnTone},
	} {
		if column.count == 0 {
			column.tone = plain
		}
		line = append(append(line, ' '), paint(column.tone, fmt.Sprintf("%s=%-4d", column.name, column.count))...)
	}
	return string(line)
}

func (f *defaultFormat) customStats(custom *value.Dict) {
	oneLine := func(key string) string {
		return strings.ReplaceAll(jsonText(custom.Value(key), value.JSONOptions{Indent: " ", SortKeys: true}), "\n", "")
	}
	f.banner("CUSTOM STATS: ")
	for _, host := range slices.Sorted(slices.Values(custom.Names())) {
		if host != "_run" {
			f.Print("\t" + host + ": " + oneLine(host))
		}
	}
	if custom.Has("_run") {
		f.write(false, "")
		f.Print("\tRUN: " + oneLine("_run"))
	}
	f.write(false, "")
}
