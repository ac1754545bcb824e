package onhost

import (
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/sdk/host"
)

// resultOf finds a module's result among whatever else it printed.
func resultOf(output host.Output, interpreter string) *value.Dict {
	lines := strings.Split(output.Stdout, "\n")
	first := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "{") })
	last := len(lines) - 1
	for last >= 0 && !strings.HasSuffix(strings.TrimSpace(lines[last]), "}") {
		last--
	}
	if first < 0 || last < first {
		return failureOf(output, interpreter)
	}
	parsed, _ := value.ParseJSON([]byte(strings.Join(lines[first:last+1], "\n"))) // the failure shows the text itself
	result, ok := parsed.(*value.Dict)
	if !ok {
		return failureOf(output, interpreter)
	}
	if junk := strings.TrimSpace(strings.Join(lines[last+1:], "\n")); junk != "" {
		warnings := slices.Clone(value.Listed(result.Value("warnings")))
		result.Set("warnings", value.NewList(append(warnings, "Module invocation had junk after the JSON data: "+junk)...))
	}
	dropInternalKeys(result)
	return result
}

// dropInternalKeys removes Ansible's own keys at any depth, as from a module that returns its arguments.
func dropInternalKeys(v value.Value) {
	switch v := v.(type) {
	case *value.List:
		for _, item := range v.Items {
			dropInternalKeys(item)
		}
	case *value.Dict:
		for _, name := range v.Names() {
			if strings.HasPrefix(name, "_ansible_") {
				v.Delete(name)
			}
			dropInternalKeys(v.Value(name))
		}
	}
}

func failureOf(output host.Output, interpreter string) *value.Dict {
	result := value.DictOf("failed", true, "module_stdout", output.Stdout, "module_stderr", output.Stderr)
	if strings.HasPrefix(output.Stderr, "Traceback") {
		result.Set("exception", output.Stderr)
	}
	message := "MODULE FAILURE"
	if strings.Contains(output.Stderr, interpreter+": not found") || strings.Contains(output.Stderr, interpreter+": No such file") {
		message = "The module failed to execute correctly, you probably need to set the interpreter."
	}
	return result.Set("msg", message+"\nSee stdout/stderr for the exact error").Set("rc", output.Code)
}
