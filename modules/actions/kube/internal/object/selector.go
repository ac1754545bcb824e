package object

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"goplay/internal/base/value"
)

var requirement = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*(!?)\s*([\w./-]+)(?:\s*(==?|!=)\s*([\w.-]*)|\s+(in|notin)\s*\(([^)]*)\))?\s*(?:,|$)`)
})

// Selected reports whether o's labels satisfy every label selector.
func Selected(o *value.Dict, selectors []string) (bool, error) {
	labels, selected := o.Dict("metadata").Dict("labels"), true
	for _, selector := range selectors {
		for rest := selector; rest != ""; {
			parts := requirement().FindStringSubmatch(rest)
			if parts == nil {
				return false, fmt.Errorf("%q is not a label selector", selector)
			}
			rest = rest[len(parts[0]):]
			label, holds := labels.Get(parts[2])
			operator := parts[3] + parts[5]
			if operator != "" {
				allowed := strings.Split(strings.ReplaceAll(parts[4]+parts[6], " ", ""), ",")
				holds = holds && slices.Contains(allowed, value.Str(label))
			}
			negated := parts[1] != "" || operator == "!=" || operator == "notin"
			selected = selected && holds != negated
		}
	}
	return selected, nil
}
