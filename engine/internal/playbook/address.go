package playbook

import "strconv"

// Address finds a step of a run again in another run, from another checkout. With a host it names one job, as in
// "playbook 0/play 1/task 4/item 2/task 0": the first task of what the third item of an include brought.
//
// Tasks count in running order within their play or their include, so editing a task leaves the addresses of those
// before it as they are.
type Address struct {
	Parent *Address
	Level  Level
	Index  int
}

// Level is what an Address counts.
type Level string

// The levels.
const (
	AtPlaybook Level = "playbook"
	AtPlay     Level = "play"
	AtTask     Level = "task"
	// AtItem counts the items of an include's loop. An include without a loop has one.
	AtItem Level = "item"
	// AtFlush counts the flushes of handlers that end a play's sections. `meta: flush_handlers` is a task instead.
	AtFlush   Level = "flush"
	AtHandler Level = "handler"
)

// Child returns the address of something inside a, which may be nil.
func (a *Address) Child(level Level, index int) *Address {
	return &Address{Parent: a, Level: level, Index: index}
}

func (a *Address) String() string {
	own := string(a.Level) + " " + strconv.Itoa(a.Index)
	if a.Parent == nil {
		return own
	}
	return a.Parent.String() + "/" + own
}

// number gives tasks their Index.
func number(steps []Step) {
	index := 0
	for task := range Tasks(steps) {
		task.Index, task.Among = index, steps
		index++
	}
}
