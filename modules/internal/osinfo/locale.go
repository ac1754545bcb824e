package osinfo

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"goplay/internal/base/dialect"
	"goplay/internal/sdk/host"
	"goplay/modules/internal/hostfs"
)

// SSH passes the controller's LANG on, and many hosts lack that locale. A module of Ansible's then sets one that works,
// for itself and for all that it starts. Without that, programs warn, read only ASCII, or refuse to run.

const (
	localeFolder  = "/usr/lib/locale/"
	localeProgram = "/usr/bin/locale"
)

var localeCategories = []string{
	"LC_CTYPE", "LC_NUMERIC", "LC_TIME", "LC_COLLATE", "LC_MONETARY", "LC_MESSAGES",
	"LC_PAPER", "LC_NAME", "LC_ADDRESS", "LC_TELEPHONE", "LC_MEASUREMENT", "LC_IDENTIFICATION",
}

// UnicodeLocale names the host's locale for UTF-8 without a language, or gives "".
func UnicodeLocale(h host.Host) string {
	for _, name := range []string{"C.utf8", "C.UTF-8"} {
		if hostfs.IsDir(h, localeFolder+name) {
			return name
		}
	}
	return ""
}

// localeRepairs holds each answer of LocaleRepairs that took a program, by all that it depends on.
var localeRepairs sync.Map

// LocaleRepairs gives the variables to set where the task's environment names a locale that the host lacks.
func LocaleRepairs(ctx context.Context, h host.Host, release string) []string {
	var chosen []string
	for _, category := range localeCategories {
		chosen = append(chosen, cmp.Or(h.Getenv("LC_ALL"), h.Getenv(category), h.Getenv("LANG"), "C"))
	}
	distinct := slices.Compact(slices.Clone(chosen))
	if !slices.ContainsFunc(distinct, func(name string) bool { return mayLackLocale(h, name) }) {
		return nil
	}
	key := fmt.Sprint(release, chosen, h.Getenv("LC_ALL"), h.Getenv("LOCPATH"),
		changeTime(h, localeFolder), changeTime(h, localeFolder+"locale-archive"))
	if known, ok := localeRepairs.Load(key); ok {
		return known.([]string)
	}
	repairs := repairLocale(ctx, h, release)
	if ctx.Err() == nil {
		localeRepairs.Store(key, repairs)
	}
	return repairs
}

// mayLackLocale is false for the locales that can be seen without the C library, which keeps most in an archive.
func mayLackLocale(h host.Host, name string) bool {
	if name == "C" || name == "POSIX" {
		return false
	}
	return !hostfs.Exists(h, localeFolder+strings.Replace(name, ".UTF-8", ".utf8", 1)+"/LC_CTYPE")
}

func changeTime(h host.Host, path string) int64 {
	info, err := h.Stat(path)
	if err != nil {
		return 0
	}
	return info.Changed.UnixNano()
}

func repairLocale(ctx context.Context, h host.Host, release string) (repairs []string) {
	// The program names each category that it can't set. A host without it has musl, which takes any name.
	complaints := func() string {
		output, _ := h.Query(ctx, host.Command{Argv: []string{localeProgram}, Env: repairs})
		return output.Stderr
	}
	complaint := complaints()
	// Python mends this category as it starts, which may be enough.
	if strings.Contains(complaint, "LC_CTYPE") && h.Getenv("LC_ALL") == "" && UnicodeLocale(h) != "" {
		repairs = []string{"LC_CTYPE=C.UTF-8"}
		complaint = complaints()
	}
	if !strings.Contains(complaint, "LC_ALL") {
		return repairs
	}
	locale := "C"
	if d, err := dialect.Parse(release); err == nil && d.FallbackLocaleIsUnicode {
		locale = fallbackLocale(ctx, h)
	}
	return append(repairs, "LANG="+locale, "LC_ALL="+locale, "LC_MESSAGES="+locale)
}

func fallbackLocale(ctx context.Context, h host.Host) string {
	if name := UnicodeLocale(h); name != "" {
		return name
	}
	const english = "en_US.utf8"
	output, _ := h.Query(ctx, host.Command{Argv: []string{localeProgram, "-a"}}) // without a list there is C
	if slices.Contains(strings.Fields(output.Stdout), english) {
		return english
	}
	return "C"
}
