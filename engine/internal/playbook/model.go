// Package playbook turns YAML into plays, roles, blocks and tasks. What it returns is immutable, and shared by all hosts.
package playbook

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"goplay/engine/internal/catalog"
	"goplay/internal/base/diag"
	"goplay/internal/base/value"
)

// Playbook is a file's plays, with its imports expanded.
type Playbook struct {
	Path  string
	Plays []*Play
}

// Play is a list of steps for a set of hosts. Its values may hold templates.
type Play struct {
	// Context is what every step of the play inherits.
	Context
	Pos diag.Pos
	// Data is the play's YAML.
	Data *value.Dict
	// Dir is the folder of the file that holds the play: `playbook_dir`.
	Dir   string
	Name  value.Value
	Hosts []value.Value
	// Options holds the keywords that only a play has, such as serial and gather_facts.
	Options   *value.Dict
	Vars      *value.Dict
	VarsFiles []value.Value
	Prompts   []*value.Dict
	// Roles are those of `roles` and of import_role.
	Roles []*Role
	// Gather is the implicit task that gathers facts.
	Gather *Task
	// Sections are pre_tasks, roles with tasks, and post_tasks. Handlers are flushed after each.
	Sections [3][]Step
	// Handlers are grouped by where they were defined, since a later group's name hides an earlier one's.
	Handlers    [][]*Task
	terseTitles bool
	// collection is the one that the playbook is part of, if any.
	collection string
}

// searching returns the collections in which short names are looked up, given a `collections` keyword.
func (p *Play) searching(keyword value.Value) []string {
	names := value.Strings(keyword)
	if p.collection == "" || slices.Contains(names, p.collection) {
		return names
	}
	return slices.Concat([]string{p.collection}, names)
}

// Step is a *Task or a *Block.
type Step interface{ step() }

// Block runs Body, then Rescue on hosts that failed, then Always.
type Block struct {
	Body, Rescue, Always []Step
	// Role is set on the block that holds a role's own tasks.
	Role *Role
	// Context and Data are set on a block that the user wrote: what it passes on, and its YAML.
	Context *Context
	Data    *value.Dict
}

func (*Block) step() {}
func (*Task) step()  {}

// Kind tells the tasks that the engine carries out itself from the rest.
type Kind uint8

// The kinds of task. Imports are gone after loading.
const (
	Module Kind = iota
	Meta
	IncludeTasks
	IncludeRole
)

// Task is one task or handler. Its values may hold templates.
type Task struct {
	Context
	Pos  diag.Pos
	Kind Kind
	// Data is the task's YAML, or nil for one that nobody wrote.
	Data *value.Dict
	// Index counts the tasks before it in its play or its include, for its Address. Among holds them all.
	Index int
	Among []Step
	Name  value.Value
	// Action is the module as written. Entry is what it resolved to, or nil if ActionTemplate decides at run time.
	Action         string
	ActionTemplate *value.Literal
	Entry          *catalog.Entry
	Args           *value.Dict
	// ArgsTemplate is `args: "{{ arguments }}"`. InlineTemplate overrides it, and Args override both.
	ArgsTemplate value.Value
	// InlineTemplate is the text outside k=v: arguments, or the command line of a module that ActionTemplate names.
	InlineTemplate value.Value
	Loop           *Loop
	Register       string
	Listen         []value.Value
	// Options holds the keywords that only a task has: async, poll, until, retries, delay, changed_when, failed_when.
	Options *value.Dict
	// Outer is what the tasks of a dynamic include inherit: the include's own keywords are not among it.
	Outer *Context
	// Apply holds the keywords that a dynamic include gives to its tasks.
	Apply *value.Dict
	// OwnVars is the task's own `vars`.
	OwnVars *value.Dict
}

// Loop is `loop` or `with_*`, and `loop_control`.
type Loop struct {
	Lookup  string // "" for `loop`
	Terms   value.Value
	Control *value.Dict
}

// Context is what a step inherits from the play, roles, blocks and includes around it.
type Context struct {
	Play *Play
	Role *Role
	// Block is the innermost `block` around the step, or nil.
	Block *Block
	// Vars are the `vars` of blocks and of the task, and Params those of dynamic includes. Both are outermost first.
	Vars, Params []*value.Dict
	// Files are the task files that led here, outermost first.
	Files       []string
	Collections []string
	Handler     bool
	keywords    [keywordCount]*Setting
	// dynamic says that an include led here, and inBlock that a block of the same file did.
	dynamic, inBlock bool
}

// Tasks yields every task in steps, those in `rescue` and `always` too.
func Tasks(steps []Step) iter.Seq[*Task] {
	return func(yield func(*Task) bool) { walk(steps, yield) }
}

func walk(steps []Step, yield func(*Task) bool) bool {
	for _, step := range steps {
		switch step := step.(type) {
		case *Task:
			if !yield(step) {
				return false
			}
		case *Block:
			if !walk(step.Body, yield) || !walk(step.Rescue, yield) || !walk(step.Always, yield) {
				return false
			}
		}
	}
	return true
}

// RawName is the task's name as it was written, or "".
func (t *Task) RawName() string {
	if t.Name == nil {
		return ""
	}
	return value.Str(t.Name)
}

// NeverChanges reports whether the task has `changed_when: false`, as it was written.
func (t *Task) NeverChanges() bool {
	return slices.ContainsFunc(value.Listed(t.Options.Value("changed_when")), func(condition value.Value) bool {
		holds, constant := value.AsBool(condition)
		return constant && !holds
	})
}

// AlwaysChanges reports whether no changed_when could take back a change that the task's module reports.
func (t *Task) AlwaysChanges() bool {
	return !slices.ContainsFunc(value.Listed(t.Options.Value("changed_when")), func(condition value.Value) bool {
		holds, _ := value.AsBool(condition)
		return !holds
	})
}

// Title is the banner's text for the task, given its evaluated name.
func (t *Task) Title(name string) string {
	if t.Kind == IncludeRole {
		return cmp.Or(name, t.Action+" : "+value.Str(t.Args.Value("name")))
	}
	if t.Role != nil && t.Play.terseTitles && strings.Contains(name, t.Role.Name) {
		return name
	}
	if name = cmp.Or(name, t.Action); t.Role != nil {
		return t.Role.QualifiedName() + " : " + name
	}
	return name
}

// extended returns list with item at its end, and never shares room to grow with list.
func extended[T any](list []T, items ...T) []T {
	return append(list[:len(list):len(list)], items...)
}
