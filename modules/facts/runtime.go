package facts

import (
	"math"
	"strconv"
	"strings"
	"time"

	"goplay/internal/base/value"
	"goplay/internal/py/pytime"
	"goplay/modules/internal/inspect"
)

func environmentFacts(s *survey) *value.Dict {
	variables := value.NewDict(32)
	for _, entry := range s.Host.Environ() {
		name, text, _ := strings.Cut(entry, "=")
		variables.Set(name, text)
	}
	return value.DictOf("env", variables)
}

// commandLineFacts gives the kernel's arguments twice: cmdline keeps the last of a repeated one, proc_cmdline all.
func commandLineFacts(s *survey) *value.Dict {
	line := s.Text("/proc/cmdline")
	if line == "" {
		return nil
	}
	quoted := false
	words := strings.FieldsFunc(line, func(r rune) bool {
		quoted = quoted != (r == '"')
		return r == ' ' && !quoted
	})
	last, all := value.NewDict(len(words)), value.NewDict(len(words))
	for _, word := range words {
		name, text, hasText := strings.Cut(word, "=")
		if !hasText {
			last.Set(name, true)
			all.Set(name, true)
			continue
		}
		last.Set(name, text)
		if earlier, repeated := all.Get(name); repeated {
			all.Set(name, value.NewList(append(value.Listed(earlier), text)...))
		} else {
			all.Set(name, text)
		}
	}
	return value.DictOf("cmdline", last, "proc_cmdline", all)
}

func dateTimeFacts(s *survey) *value.Dict {
	now := time.Now().In(pytime.ZoneOf(s.Host))
	_, summer := pytime.Seasons(now)
	epoch := strconv.FormatInt(now.Unix(), 10)
	return value.DictOf("date_time", value.DictOf(
		"year", now.Format("2006"), "month", now.Format("01"), "weekday", now.Format("Monday"),
		"weekday_number", strconv.Itoa(int(now.Weekday())),
		"weeknumber", pytime.TimeStrftime(now, "%W"),
		"day", now.Format("02"), "hour", now.Format("15"), "minute", now.Format("04"), "second", now.Format("05"),
		"epoch", epoch, "epoch_int", epoch, "date", now.Format(time.DateOnly), "time", now.Format(time.TimeOnly),
		"iso8601_micro", now.UTC().Format("2006-01-02T15:04:05.000000Z"), "iso8601", now.UTC().Format("2006-01-02T15:04:05Z"),
		"iso8601_basic", strings.Replace(now.Format("20060102T150405.000000"), ".", "", 1),
		"iso8601_basic_short", now.Format("20060102T150405"),
		"tz", pytime.TimeStrftime(now, "%Z"), "tz_dst", pytime.TimeStrftime(summer, "%Z"), "tz_offset", pytime.TimeStrftime(now, "%z")))
}

func loadFacts(s *survey) *value.Dict {
	text := s.Text("/proc/loadavg")
	if text == "" {
		return nil
	}
	loads := value.NewDict(3)
	for i, period := range []string{"1m", "5m", "15m"} {
		load, _ := strconv.ParseFloat(inspect.Field(text, i), 64)
		loads.Set(period, load)
	}
	return value.DictOf("loadavg", loads)
}

func uptimeFacts(s *survey) *value.Dict {
	seconds, err := strconv.ParseFloat(inspect.Field(s.Text("/proc/uptime"), 0), 64)
	if err != nil {
		return nil
	}
	return value.DictOf("uptime_seconds", int(math.Floor(seconds)))
}

func chrootFacts(s *survey) *value.Dict {
	return value.DictOf("is_chroot", inspect.InChroot(s.Host))
}
