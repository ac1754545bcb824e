package module

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"goplay/internal/base/value"
)

var (
	passwordName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(^|[-_\s])pass([-_\s]?(word|phrase|wrd|wd))?($|[-_\s])`)
	})
	urlPassword = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(://[^/:@\s]*:)[^\s]*@`) })
)

// describeCall words a call for the host's log, without secrets, likely passwords, or passwords in URLs.
func describeCall(params []Param, args Args, mask masker) string {
	var line strings.Builder
	line.WriteString("Invoked with")
	for name, v := range args.Values.Named() {
		secret := slices.ContainsFunc(params, func(p Param) bool { return (p.Secret || p.Unlogged) && p.answersTo(name) })
		text := "NOT_LOGGING_PARAMETER"
		if !secret {
			text = value.Str(mask.value(v))
		}
		if !secret && strings.Contains(name, "pass") && passwordName().MatchString(name) {
			text = "NOT_LOGGING_PASSWORD"
		} else if strings.Contains(text, "@") {
			text = urlPassword().ReplaceAllString(text, "$1********@")
		}
		line.WriteString(" " + name + "=" + text)
	}
	return line.String()
}
