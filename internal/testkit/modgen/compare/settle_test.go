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

var (
	// unwatchedFiles are the tools' own, logs, caches, and backups that depend on the number of steps.
	unwatchedFiles = regexp.MustCompile(`/\.ansible(/tmp)?$|^/var/(log|cache)/|^/etc/(passwd|shadow)-$`)
	// unstableContent holds times, inodes or random keys.
	unstableContent = regexp.MustCompile(`/(packed|index|FETCH_HEAD|id_ed25519|\.ssh/other|key)(\.pub)?$|\.(gz|bz2|xz|tar|zip)$|/logs/`)
	// oddArchives are those whose `dest` was spoilt.
	oddArchives = regexp.MustCompile(`^/srv/play/|/packed\s+$`)
	// unstableKeys of a result keep only their type.
	unstableKeys = strings.Fields("atime ctime inode dev start end delta elapsed date ansible_date_time ansible_env " +
		"cache_update_time ssh_fingerprint ssh_public_key ansible_loadavg ansible_memfree_mb ansible_memory_mb " +
		"ansible_uptime_seconds ansible_mounts ansible_interfaces ansible_all_ipv6_addresses macaddress ipv6")
	// stableUnitKeys are what remains of a systemd unit's status, most of which is history.
	stableUnitKeys = strings.Fields("Id ActiveState LoadState UnitFileState FragmentPath")

	randomPart = regexp.MustCompile(`[a-z0-9_]{8,}([^a-z0-9_]|$)`)

	unstableTexts = []struct {
		pattern *regexp.Regexp
		becomes string
	}{
		{regexp.MustCompile(`Valid booleans include: .*`), "Valid booleans include: A SET"},
		{regexp.MustCompile(`\.\d+\.\d{4}-\d\d-\d\d@\d\d:\d\d:\d\d~`), ".BACKUP"},
		{regexp.MustCompile(`[^\s'"]*/(\.ansible/tmp/|ansible-local-|ansible-moduletmp-|\.ansible_tmp|\.?goplay-|tmp/tmp\w{8})[\w./-]*`), "TEMPORARY"},
		{regexp.MustCompile(`[\w/]*/\.\d+\.\d+\.\d+\.tmp`), "TEMPORARY"},
		{regexp.MustCompile(`[\w/]*/(tmp[a-z0-9_]{8}\b|\.ansible_m_\w+\.conf)`), "TEMPORARY"},
		{regexp.MustCompile(`\.goplay-\w+-\d+\.tmp`), "TEMPORARY"},
		// What is left of a temporary file's folder, if that has a space or a quote in its name.
		{regexp.MustCompile(`(Could not replace file: |: b?['"])[^:]*?TEMPORARY['"]?`), "${1}TEMPORARY"},
		{regexp.MustCompile(`: (b?)"TEMPORARY`), ": ${1}'TEMPORARY"},
		{regexp.MustCompile(`(?s)(Failed to find handler for .* is installed\.\n).*`), "${1}A SET"},
		{regexp.MustCompile(`/tmp/crontab\w{8}`), "/tmp/crontabRANDOM"},
		{regexp.MustCompile(`# \(.* installed on .*\)`), "# (installed)"},
	}
)

// settle takes from a step what would differ between two runs of the same tool.
func settle(call modgen.Call, raw step) step {
	settled := step{Left: modgen.Snapshot{Files: map[string]modgen.Entry{}, Probe: raw.Left.Probe}}
	settled.Result = settleValue("", raw.Result).(map[string]any)
	settleResult(call, settled.Result)
	for _, path := range slices.Sorted(maps.Keys(raw.Left.Files)) {
		entry := raw.Left.Files[path]
		if unwatchedFiles.MatchString(path) {
			continue
		}
		entry.Content = settleText(entry.Content)
		if unstableContent.MatchString(path) || call.Module == "archive" && oddArchives.MatchString(path) {
			entry.Content = ""
		}
		name := settleText(path)
		if call.Module == "tempfile" {
			name = randomPart.ReplaceAllString(name, "RANDOM$1")
		}
		// Names that were made up twice are told apart by their order.
		for settled.Left.Files[name] != (modgen.Entry{}) {
			name += " again"
		}
		settled.Left.Files[name] = entry
	}
	return settled
}

func settleResult(call modgen.Call, result map[string]any) {
	delete(result, "invocation") // `register` drops it
	warnings := slices.DeleteFunc(listOf(result["warnings"]), func(warning any) bool {
		return strings.HasPrefix(fmt.Sprint(warning), "Module remote_tmp")
	})
	if result["warnings"] = warnings; len(warnings) == 0 {
		delete(result, "warnings")
	}
	if unit, isUnit := result["status"].(map[string]any); isUnit {
		maps.DeleteFunc(unit, func(key string, _ any) bool { return !slices.Contains(stableUnitKeys, key) })
	}
	if call.Module == "archive" {
		delete(result, "size")
	}
	for _, key := range []string{"path", "msg"} {
		if text, isText := result[key].(string); isText && call.Module == "tempfile" {
			result[key] = randomPart.ReplaceAllString(text, "RANDOM$1")
		}
	}
}

func listOf(v any) []any {
	list, _ := v.([]any)
	return list
}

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
