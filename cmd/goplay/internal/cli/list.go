package cli

import (
	"fmt"
	"slices"
	"strings"

	"goplay/engine"
	"goplay/internal/base/value"
)

// list answers --syntax-check, --list-hosts, --list-tasks and --list-tags.
func (f *runFlags) list(a *app, e *engine.Engine, playbooks []*engine.Playbook) error {
	for _, playbook := range playbooks {
		plays, err := e.List(playbook)
		if err != nil {
			return err
		}
		a.console.Print("\nplaybook: " + playbook.Path())
		if f.syntaxCheck {
			continue
		}
		for n, play := range plays {
			a.console.Print(f.playListing(n+1, play))
		}
	}
	return nil
}

func (f *runFlags) playListing(number int, play engine.PlayListing) string {
	var out strings.Builder
	fmt.Fprintf(&out, "\n  play #%d (%s): %s\tTAGS: [%s]", number, play.Pattern, play.Name, tagList(play.Tags, ","))
	if f.listHosts {
		fmt.Fprintf(&out, "\n    pattern: %s\n    hosts (%d):", value.Repr(value.ListOf(play.Patterns)), len(play.Hosts))
		for _, host := range play.Hosts {
			out.WriteString("\n      " + host)
		}
	}
	if f.listTasks {
		out.WriteString("\n    tasks:")
	}
	var all []string
	for _, task := range play.Tasks {
		tags := slices.Concat(play.Tags, task.Tags)
		all = append(all, tags...)
		if f.listTasks {
			fmt.Fprintf(&out, "\n      %s\tTAGS: [%s]", task.Name, tagList(tags, ", "))
		}
	}
	if f.listTags {
		fmt.Fprintf(&out, "\n      TASK TAGS: [%s]", tagList(all, ", "))
	}
	return out.String()
}

func tagList(tags []string, separator string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(tags))), separator)
}
