package postgresql

import (
	"regexp"
	"strings"
	"sync"

	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
)

func trustParam() module.Param {
	return module.Param{Name: "trust_input", Type: module.Bool, Default: true, Doc: "When false, refuse names and values that look like SQL."}
}

// looksLikeSQL finds a comment after a quote, a second query joined to a first, or a second statement.
var looksLikeSQL = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)['"].*--|(union|intersect|except).*select|;.*(select|update|insert|delete|drop|truncate|alter)`)
})

// checkTrust honours `trust_input: false` for these parameters. They are quoted whatever it says.
func checkTrust(args module.Args, params ...string) error {
	if args.Bool("trust_input") {
		return nil
	}
	var suspects []string
	for _, param := range params {
		suspects = appendSuspects(suspects, args.Raw(param))
	}
	if len(suspects) > 0 {
		return module.Failf(nil, "Passed input '%s' is potentially dangerous", strings.Join(suspects, ", "))
	}
	return nil
}

func appendSuspects(suspects []string, v value.Value) []string {
	switch v := v.(type) {
	case string:
		if looksLikeSQL().MatchString(v) {
			suspects = append(suspects, v)
		}
	case *value.List:
		for _, item := range v.Items {
			suspects = appendSuspects(suspects, item)
		}
	case *value.Dict:
		for key, item := range v.All() {
			suspects = appendSuspects(appendSuspects(suspects, key), item)
		}
	}
	return suspects
}
