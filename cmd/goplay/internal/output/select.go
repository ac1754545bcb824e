package output

import (
	"os"

	"goplay/internal/base/diag"
	"goplay/internal/base/event"
	"goplay/internal/base/names"
	"goplay/internal/base/value"
	"goplay/internal/format/settings"
)

// AdhocPath stands in for the path of adhoc's playbook.
const AdhocPath = "__adhoc_playbook__"

// Selection says which outputs a run wants, by the names of Ansible's callback plugins.
type Selection struct {
	Stdout  string
	Enabled []string
	// IsAction tells a controller's action from a host's module, which newer releases word differently.
	IsAction func(module string) bool
	// Elsewhere, if set, is offered each name that goplay lacks, and reports whether it takes it on.
	Elsewhere func(name string, isStdout bool) bool
	// Stream shows commands' output as it comes. Progress allows the status line.
	Stream, Progress bool
}

// Subscribers returns the selected outputs, in the order in which they must see each event.
func Subscribers(c *Console, selection Selection) ([]event.Subscriber, error) {
	if selection.Stdout != RunnerCallback {
		return subscribers(c, selection)
	}
	runner, err := newRunnerFormat(c)
	if err != nil {
		return nil, err
	}
	selection.Stdout, selection.Progress = "default", false
	if os.Getenv("AD_HOC_COMMAND_ID") != "" {
		selection.Stdout = "minimal"
	}
	if original := os.Getenv("ORIGINAL_STDOUT_CALLBACK"); original != "" && original != RunnerCallback {
		selection.Stdout = original
	}
	runner.inner, err = subscribers(c, selection)
	return []event.Subscriber{runner}, err
}

func subscribers(c *Console, selection Selection) ([]event.Subscriber, error) {
	elsewhere := func(name string, isStdout bool) bool {
		return selection.Elsewhere != nil && selection.Elsewhere(name, isStdout)
	}
	stdout := stdoutFormat(c, selection)
	if stdout == nil && elsewhere(selection.Stdout, true) {
		stdout = silence{}
	}
	if stdout == nil {
		return nil, diag.Errorf(diag.Pos{}, "Invalid callback for stdout specified: %s", selection.Stdout).
			WithHint("goplay has default, minimal, oneline, yaml, debug, json, skippy, actionable and null.")
	}
	var all []event.Subscriber
	_, isJSON := stdout.(*jsonFormat)
	if selection.Progress && c.wantsProgress() {
		all = append(all, &progress{console: c})
	}
	if selection.Stream {
		all = append(all, &stream{Console: c, toStderr: isJSON, pending: map[streamSource]string{}})
	}
	all = append(all, stdout, diagnostics{c})
	seen := map[string]bool{}
	for _, name := range selection.Enabled {
		if seen[shortName(name)] {
			continue
		}
		seen[shortName(name)] = true
		extra, err := extraOutput(c, shortName(name))
		switch {
		case err != nil:
			return nil, err
		case extra != nil:
			all = append(all, extra)
		case stdoutFormat(c, Selection{Stdout: name}) == nil && !elsewhere(name, false):
			c.Warn("Skipping callback plugin '" + name + "', unable to load")
		}
	}
	return all, nil
}

func shortName(name string) string {
	return names.Plugin(name).Within("ansible.posix", "community.general")
}

func stdoutFormat(c *Console, selection Selection) event.Subscriber {
	s := c.settings
	usual := &defaultFormat{
		Console: c, text: newResultText(s), isAction: selection.IsAction,
		showOK: s.DisplayOKHosts, showSkipped: s.DisplaySkippedHosts,
	}
	switch shortName(selection.Stdout) {
	case "default":
	case "yaml":
		usual.text.layout = headlineYAML
	case "debug":
		usual.text.layout = sectionedJSON
	case "skippy":
		usual.showSkipped, usual.keepsBanners = false, true
	case "actionable":
		usual.showSkipped, usual.showOK = false, false
	case "minimal":
		return &minimalFormat{c, newResultText(s)}
	case "oneline":
		return onelineFormat{c}
	case "json":
		return newJSONFormat(c)
	case "null":
		return silence{}
	default:
		return nil
	}
	return usual
}

func extraOutput(c *Console, name string) (event.Subscriber, error) {
	switch name {
	case "timer":
		return newTimer(c), nil
	case "profile_tasks":
		return newTaskProfile(c)
	case "profile_roles":
		return newRoleProfile(c), nil
	case "junit":
		return newJUnit(c), nil
	case "tree":
		folder, given := c.settings.Option("ANSIBLE_CALLBACK_TREE_DIR", "callback_tree", "directory")
		if !given {
			folder = "~/.ansible/tree"
		}
		return NewTree(c, settings.AbsolutePath(folder)), nil
	}
	return nil, nil
}

// switchOption reads a boolean option of one output.
func switchOption(s *settings.Settings, variable, section, key string, fallback bool) bool {
	text, given := s.Option(variable, section, key)
	if !given {
		return fallback
	}
	on, _ := value.AsBool(text)
	return on
}

type silence struct{}

func (silence) Handle(event.Event) {}
