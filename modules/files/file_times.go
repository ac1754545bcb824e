package files

import (
	"time"

	"goplay/internal/base/value"
	"goplay/internal/py/oserror"
	"goplay/internal/py/pytime"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/fileattr"
)

// fileTimes are the times that a file should get. The zero value keeps both.
type fileTimes struct{ modified, accessed wantedTime }

type wantedTime struct {
	set, now bool
	at       time.Time
}

func parseFileTimes(call *module.Call, touch bool) (times fileTimes, err error) {
	parse := func(name string) (wantedTime, error) {
		text, format := call.Args.String(name), call.Args.String(name+"_format")
		switch {
		case text == "now", !call.Args.Given(name) && touch:
			return wantedTime{set: true, now: true}, nil
		case text == "preserve", !call.Args.Given(name):
			return wantedTime{}, nil
		}
		at, err := pytime.TimeStrptime(text, format, pytime.ZoneOf(call.Host))
		if err != nil {
			return wantedTime{}, fileattr.Failf("Error while obtaining timestamp for time %s using format %s: %s", text, format, err)
		}
		return wantedTime{set: true, at: at}, nil
	}
	if times.modified, err = parse("modification_time"); err == nil {
		times.accessed, err = parse("access_time")
	}
	return times, err
}

func (w wantedTime) resolve(current, now time.Time) time.Time {
	switch {
	case !w.set:
		return current
	case w.now:
		return now
	}
	return w.at
}

func (f fileTimes) apply(call *module.Call, path string, diff *value.Dict) (changed bool, err error) {
	if !f.modified.set && !f.accessed.set {
		return false, nil
	}
	fail := func(err error) error {
		return fileattr.Failf("Error while updating modification or access time: %s", oserror.DescribeBytes(err)).With("path", path)
	}
	info, err := call.Host.Stat(path)
	if err != nil {
		return false, fail(err)
	}
	now := time.Now()
	modified, accessed := f.modified.resolve(info.Modified, now), f.accessed.resolve(info.Accessed, now)
	if !modified.Equal(info.Modified) {
		changed = true
		addToDiff(diff, "mtime", seconds(info.Modified), seconds(modified))
	}
	if !accessed.Equal(info.Accessed) {
		changed = true
		addToDiff(diff, "atime", seconds(info.Accessed), seconds(accessed))
	}
	if !changed || call.Check {
		return changed, nil
	}
	if f.modified.now && f.accessed.now {
		modified, accessed = time.Time{}, time.Time{}
	}
	if err := call.Host.Chtimes(path, accessed, modified); err != nil {
		return false, fail(err)
	}
	return true, nil
}

// seconds is a time as Python's stat gives it.
func seconds(t time.Time) float64 { return float64(t.Unix()) + float64(t.Nanosecond())*1e-9 }
