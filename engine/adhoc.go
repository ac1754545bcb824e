package engine

import (
	"strings"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
)

// AdhocPlay returns the plays, for LoadData, that run one module on the hosts of a pattern. Args is k=v or JSON.
func (e *Engine) AdhocPlay(pattern, module, args string, async, poll int) value.Value {
	trusted := func(text string) value.Value { return value.Trusted(text, diag.Pos{}) }
	task := value.DictOf("action", trusted(strings.TrimSpace(module+" "+args)))
	if strings.HasPrefix(args, "{") && strings.HasSuffix(args, "}") {
		if given, err := e.run.Files.ParseJSON([]byte(args), ""); err == nil {
			task = value.DictOf("action", trusted(module), "args", given)
		}
	}
	if async > 0 {
		task.Set("async", async).Set("poll", poll)
	}
	return value.NewList(value.DictOf("name", "Ansible Ad-Hoc", "hosts", trusted(pattern), "gather_facts", false, "tasks", value.NewList(task)))
}
