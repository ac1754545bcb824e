package system

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/hostfs"
	"goplay/modules/internal/inspect"
	"goplay/modules/internal/tool"
)

func alternativesModule() *module.Module {
	return &module.Module{Run: runAlternatives, Spec: module.Spec{
		Name: "community.general.alternatives", Summary: "Manage a group of update-alternatives", CheckMode: true,
		Traits: module.Traits{
			Preview: module.PreviewSetting,
			SettingFiles: func(args module.Args) []string {
				return []string{args.String("link"), "/etc/alternatives", "/var/lib/dpkg/alternatives", "/var/lib/alternatives"}
			},
		},
		Params: []module.Param{
			{Name: "name", Required: true, Doc: "The group, such as editor."},
			{Name: "path", Type: module.Path, Doc: "The program that is one of its alternatives."},
			{Name: "family", Doc: "The alternative's family, on Red Hat's systems."},
			{Name: "link", Type: module.Path, Doc: "The group's link. Needed for a new group."},
			{Name: "priority", Type: module.Int, Doc: "The alternative's priority. A new one gets 50."},
			{Name: "state", Default: "selected", Choices: []any{"present", "selected", "auto", "absent"},
				Doc: "Whether the alternative is merely installed, is chosen, is left to its priority, or is removed."},
			{Name: "subcommands", Type: module.List, Elements: module.Dict, Aliases: []string{"slaves"},
				Doc: "Further links that follow the choice.", Options: []module.Param{
					{Name: "name", Required: true, Doc: "The link's group."},
					{Name: "path", Type: module.Path, Required: true, Doc: "Its target."},
					{Name: "link", Type: module.Path, Required: true, Doc: "The link."},
				}},
		},
		Rules:           module.Rules{RequiredOneOf: [][]string{{"path", "family"}}},
		Uninterruptible: true,
	}}
}

// linkGroup is what `update-alternatives --display` says, in Debian's words or Red Hat's.
type linkGroup struct {
	manual         bool
	link, selected string
	choices        map[string]*alternative
}

type alternative struct {
	priority  int
	family    string
	followers []*value.Dict
}

func readLinkGroup(display string) linkGroup {
	group := linkGroup{choices: map[string]*alternative{}}
	links := map[string]string{}
	var last *alternative
	for i, line := range inspect.Lines(display) {
		words := strings.Fields(line)
		path, details, isChoice := strings.Cut(line, " - ")
		switch follows := words[0] == "slave" || words[0] == "follower"; {
		case i == 0:
			group.manual = strings.Contains(details, "manual")
		case strings.HasPrefix(line, "link currently points to "):
			group.selected = strings.TrimPrefix(line, "link currently points to ")
		case words[0] == "link" && inspect.Field(line, 2) == "is":
			_, group.link, _ = strings.Cut(line, " is ")
		case follows && inspect.Field(line, 2) == "is":
			_, links[words[1]], _ = strings.Cut(line, " is ")
		case follows && last != nil:
			if name, target, _ := strings.Cut(line[len(words[0])+1:], ": "); target != "(null)" {
				last.followers = append(last.followers, value.DictOf("name", name, "path", target, "link", links[name]))
			}
		case isChoice && line[0] == '/':
			last = &alternative{}
			last.priority, _ = strconv.Atoi(words[len(words)-1])
			if family, found := strings.CutPrefix(details, "family "); found {
				last.family = inspect.Field(family, 0)
			}
			group.choices[path] = last
		}
	}
	return group
}

type alternativesTask struct {
	*module.Call
	update     tool.Tool
	name, path string
	group      linkGroup
	after      *value.Dict
	done       []string
}

func runAlternatives(ctx context.Context, call *module.Call) (*value.Dict, error) {
	update, err := tool.Require(ctx, call, "update-alternatives")
	if err != nil {
		return nil, err
	}
	a := &alternativesTask{Call: call, update: update.Untranslated(), name: call.Args.String("name"), path: call.Args.String("path"), after: value.NewDict(6)}
	a.group = readLinkGroup(a.update.Ask("--display", a.name).Stdout)
	before := a.describe()
	if err := a.apply(); err != nil {
		return nil, err
	}
	host.Preview(call.Host, host.Setting{Name: a.name, Before: a.group.selected, After: strings.Join(a.done, " ")})
	if !call.Diff {
		before, a.after = value.NewDict(0), value.NewDict(0)
	}
	return value.DictOf("changed", len(a.done) > 0, "diff", value.DictOf("before", before, "after", a.after), "msg", strings.Join(a.done, " ")), nil
}

func (a *alternativesTask) describe() *value.Dict {
	current := a.group.choices[a.path]
	if len(a.group.choices) == 0 {
		return value.NewDict(0)
	} else if current == nil {
		return value.DictOf("state", "absent")
	}
	before := value.DictOf("state", "present", "path", a.path, "priority", current.priority, "link", a.group.link)
	if len(current.followers) > 0 {
		before.Set("subcommands", value.ListOf(current.followers))
	}
	if a.group.manual && a.group.selected != a.path {
		before.Set("state", "selected")
	}
	return before
}

func (a *alternativesTask) do(state, message string, args ...string) error {
	a.done = append(a.done, message)
	a.after.Set("state", state)
	return a.update.Must(nil, args...)
}

func (a *alternativesTask) apply() error {
	current, state, family := a.group.choices[a.path], a.Args.String("state"), a.Args.String("family")
	if state == "absent" {
		if current == nil {
			return nil
		}
		return a.do("absent", fmt.Sprintf("Remove alternative '%s' from '%s'.", a.path, a.name), "--remove", a.name, a.path)
	}
	if a.path != "" && (current == nil || a.Args.Given("priority") && current.priority != a.Args.Int("priority") || a.followersDiffer(current)) {
		if err := a.install(current); err != nil {
			return err
		}
	}
	selected := a.group.choices[a.group.selected]
	chosen := a.path != "" && a.group.selected == a.path || family != "" && selected != nil && selected.family == family
	switch target := cmp.Or(a.path, family); {
	case state == "selected" && !chosen:
		return a.do("selected", fmt.Sprintf("Set alternative '%s' for '%s'.", target, a.name), "--set", a.name, target)
	case state == "auto" && a.group.manual:
		return a.do("present", fmt.Sprintf("Set alternative to auto for '%s'.", a.name), "--auto", a.name)
	}
	return nil
}

// followersDiffer passes over a link that the tool doesn't show, as Red Hat's doesn't.
func (a *alternativesTask) followersDiffer(current *alternative) bool {
	wanted := a.Args.List("subcommands")
	return a.Args.Given("subcommands") && (len(wanted) != len(current.followers) || slices.ContainsFunc(wanted, func(item value.Value) bool {
		want := item.(*value.Dict)
		return !slices.ContainsFunc(current.followers, func(has *value.Dict) bool {
			return has.Text("name") == want.Text("name") && has.Text("path") == want.Text("path") &&
				cmp.Or(has.Text("link"), want.Text("link")) == want.Text("link")
		})
	}))
}

func (a *alternativesTask) install(current *alternative) error {
	link, priority, followers := cmp.Or(a.Args.String("link"), a.group.link), 50, a.Args.List("subcommands")
	if !hostfs.Exists(a.Host, a.path) {
		return module.Failf(nil, "Specified path %s does not exist", a.path)
	} else if link == "" {
		return module.Failf(nil, "Needed to install the alternative, but unable to do so as we are missing the link")
	}
	if a.Args.Given("priority") {
		priority = a.Args.Int("priority")
	} else if current != nil {
		priority = current.priority
	}
	a.after = value.DictOf("path", a.path, "family", a.Args.Raw("family"), "priority", priority, "link", link)
	args := []string{"--install", link, a.name, a.path, strconv.Itoa(priority)}
	if a.Args.Given("family") {
		args = append(args, "--family", a.Args.String("family"))
	}
	for _, item := range followers {
		follower := item.(*value.Dict)
		args = append(args, "--slave", follower.Text("link"), follower.Text("name"), follower.Text("path"))
		a.after.Set("subcommands", a.Args.Raw("subcommands"))
	}
	return a.do("present", fmt.Sprintf("Install alternative '%s' for '%s'.", a.path, a.name), args...)
}
