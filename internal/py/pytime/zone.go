package pytime

import (
	"cmp"
	"encoding/binary"
	"os"
	"regexp"
	"strings"
	"sync"
	"time"

	"goplay/internal/py/pypath"
)

// Machine is where the local time zone is found.
type Machine interface {
	Environ() []string
	ReadFile(path string) ([]byte, error)
}

type thisProcess struct{}

func (thisProcess) Environ() []string                    { return os.Environ() }
func (thisProcess) ReadFile(path string) ([]byte, error) { return os.ReadFile(path) }

// Local is the controller's time zone. A module calls ZoneOf with its Host instead.
func Local() *time.Location { return ZoneOf(thisProcess{}) }

// Now is the time on the controller's clocks.
func Now() time.Time { return time.Now().In(Local()) }

// ZoneOf finds the local time zone as the C library does. Use it in place of time.Local, which knows no rule such as
// JST-9 and no task's own TZ, and is read only once, though a task may change it.
func ZoneOf(m Machine) *time.Location {
	variables := m.Environ()
	name, set := pypath.LookupVariable(variables, "TZ")
	if !set {
		name = "/etc/localtime"
	}
	name = strings.TrimPrefix(name, ":")
	if name == "" {
		return time.UTC
	}
	folder, _ := pypath.LookupVariable(variables, "TZDIR")
	if content, err := m.ReadFile(pypath.Join(cmp.Or(folder, "/usr/share/zoneinfo"), name)); err == nil {
		if zone, err := time.LoadLocationFromTZData(name, content); err == nil {
			return zone
		}
	}
	if name == "/etc/localtime" {
		return time.UTC
	}
	return zoneFromRule(name)
}

// rulePattern finds the name of standard time, its offset to the west, and whether summer time follows.
var rulePattern = sync.OnceValue(func() *regexp.Regexp {
	const name = `[A-Za-z]{3,}|<[-+0-9A-Za-z]{3,}>`
	return regexp.MustCompile(`^(` + name + `)?(?:([-+]?)(\d+)(?::(\d+)(?::(\d+))?)?(` + name + `)?)?`)
})

// zoneFromRule reads a rule of POSIX, such as CET-1CEST,M3.5.0,M10.5.0/3. Anything else is UTC under its first word.
func zoneFromRule(rule string) *time.Location {
	parts := rulePattern().FindStringSubmatch(rule)
	name := strings.Trim(parts[1], "<>")
	if name == "" {
		return time.FixedZone("", 0)
	}
	offset := min(number(parts[3]), 24)*3600 + min(number(parts[4]), 59)*60 + min(number(parts[5]), 59)
	if parts[2] != "-" {
		offset = -offset
	}
	if parts[6] != "" {
		if zone, err := time.LoadLocationFromTZData(rule, zoneFile(name, offset, rule)); err == nil {
			return zone
		}
	}
	return time.FixedZone(name, offset)
}

// zoneFile is a file of RFC 8536 without transitions. Go follows a rule only where it ends such a file.
func zoneFile(name string, offset int, rule string) []byte {
	block := append([]byte("TZif2"), make([]byte, 15+4*4)...) // reserved bytes, and four counts of 0
	block = binary.BigEndian.AppendUint32(block, 1)           // one kind of local time
	block = binary.BigEndian.AppendUint32(block, uint32(len(name)+1))
	block = binary.BigEndian.AppendUint32(block, uint32(offset))
	block = append(block, "\x00\x00"+name+"\x00"...) // not summer time, and named by the first name
	return []byte(string(block) + string(block) + "\n" + rule + "\n")
}

// Face returns what the clock reads at t, as that time in UTC.
func Face(t time.Time) time.Time { return WithZone(t, time.UTC) }

// WithZone returns the moment at which the clocks of a zone with a fixed offset read as t's do.
func WithZone(t time.Time, zone *time.Location) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), zone)
}

func offsetAt(t time.Time, zone *time.Location) time.Duration {
	_, seconds := t.In(zone).Zone()
	return time.Duration(seconds) * time.Second
}

// Resolve returns the moment at which zone's clocks read as t's do. Where a change of the clocks repeats or skips
// that reading, it takes the offset from before the change, or with fold the one from after it.
func Resolve(t time.Time, zone *time.Location, fold bool) time.Time {
	const day = 24 * time.Hour
	face := Face(t)
	preferred, other := offsetAt(face.Add(-day), zone), offsetAt(face.Add(day), zone)
	if fold {
		preferred, other = other, preferred
	}
	fits := func(offset time.Duration) bool { return offsetAt(face.Add(-offset), zone) == offset }
	if !fits(preferred) && fits(other) {
		preferred = other
	}
	return face.Add(-preferred).In(zone)
}

// Seasons returns the start of January and of July in t's year and zone, with the one whose clocks are ahead last.
// Their zones' names are Python's time.tzname.
func Seasons(t time.Time) (winter, summer time.Time) {
	january := time.Date(t.Year(), time.January, 1, 0, 0, 0, 0, t.Location())
	july := january.AddDate(0, 6, 0)
	if offsetAt(january, t.Location()) > offsetAt(july, t.Location()) {
		return july, january
	}
	return january, july
}
