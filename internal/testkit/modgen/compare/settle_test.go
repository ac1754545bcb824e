//go:build conform

package compare

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"goplay/internal/testkit/modgen"
)

// settle takes from a step what would differ between two runs of the same tool.
func settle(call modgen.Call, raw step) step {
	settled := step{Left: modgen.Snapshot{Files: map[string]modgen.Entry{}, Probe: raw.Left.Probe}}
	settled.Result = settleValue("", raw.Result).(map[string]any)
	delete(settled.Result, "invocation") // `register` drops it
	for _, path := range slices.Sorted(maps.Keys(raw.Left.Files)) {
		entry := raw.Left.Files[path]
		if unwatchedFiles.MatchString(path) {
			continue
		}
		entry.Content = settleText(entry.Content)
		if unstableContent.MatchString(path) {
			entry.Content = ""
		}
		settled.Left.Files[settleText(path)] = entry
	}
	return settled
}

var (
	unwatchedFiles  = regexp.MustCompile(`/\.ansible(/tmp)?$|^/var/(log|cache)/`)
	unstableContent = regexp.MustCompile(`/a\.zip$`)
	// unstableKeys keep only their type.
	unstableKeys = strings.Fields("atime ctime inode dev start end delta elapsed date version_of_inode")

	unstableTexts = []struct {
		pattern *regexp.Regexp
		becomes string
	}{
		{regexp.MustCompile(`Valid booleans include: .*`), "Valid booleans include: A SET"},
		{regexp.MustCompile(`\.\d+\.\d{4}-\d\d-\d\d@\d\d:\d\d:\d\d~`), ".BACKUP"},
		{regexp.MustCompile(`[\w/.]*/(ansible-tmp-|ansible-local-|ansible-moduletmp-|\.ansible_tmp|\.?goplay-)[\w./-]*`), "TEMPORARY"},
	}
)

func settleText(text string) string {
	for _, rule := range unstableTexts {
		text = rule.pattern.ReplaceAllString(text, rule.becomes)
	}
	return text
}

func settleValue(key string, v any) any {
	if slices.Contains(unstableKeys, key) {
		return fmt.Sprintf("a %T", v)
	}
	switch v := v.(type) {
	case map[string]any:
		settled := map[string]any{}
		for name, item := range v {
			settled[name] = settleValue(name, item)
		}
		return settled
	case []any:
		settled := make([]any, len(v))
		for i, item := range v {
			settled[i] = settleValue("", item)
		}
		return settled
	case string:
		return settleText(v)
	case float64:
		if key == "mtime" && time.Unix(int64(v), 0).Year() > 2021 {
			return "recent"
		}
	}
	return v
}
