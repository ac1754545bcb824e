package task

import (
	"fmt"

	"goplay/internal/base/value"
)

// loopControl is an evaluated `loop_control`.
type loopControl struct {
	variable, indexVariable string
	pause                   float64
	extended, allItems      bool
}

// readLoopControl keeps the default of whatever it can't evaluate.
func readLoopControl(e *Execution) (*loopControl, error) {
	options := e.Task.Loop.Control
	control := &loopControl{
		variable: "item", pause: e.NumberOption(options, "pause", 0),
		extended: e.BoolOption(options, "extended", false), allItems: e.BoolOption(options, "extended_allitems", true),
	}
	if name := e.Option(options, "loop_var"); name != nil {
		control.variable = value.Str(name)
	}
	if name := e.Option(options, "index_var"); name != nil {
		control.indexVariable = value.Str(name)
	}
	if _, taken := e.scope.Lookup(control.variable); taken {
		e.warn(fmt.Sprintf("TASK: %s: The loop variable '%s' is already in use. You should set the `loop_var` value in the "+
			"`loop_control` option for the task to something else to avoid variable collisions and unexpected behavior.", e.Event.Name, control.variable))
	}
	return control, e.Err
}

// AssumeItem gives the loop's variables a stand-in, for a loop whose items aren't known.
func (e *Execution) AssumeItem(standIn value.Value) {
	control, _ := readLoopControl(e)
	e.LoopVars = value.DictOf(control.variable, standIn, "ansible_loop", standIn)
	if control.indexVariable != "" {
		e.LoopVars.Put(control.indexVariable, standIn)
	}
	e.Define(e.LoopVars, nil)
}

func (c *loopControl) variables(items []value.Value, i int) *value.Dict {
	variables := value.NewDict(2)
	variables.Put(c.variable, items[i])
	variables.Put("ansible_loop_var", c.variable)
	if c.indexVariable != "" {
		variables.Set(c.indexVariable, i).Set("ansible_index_var", c.indexVariable)
	}
	if c.extended {
		n := len(items)
		loop := value.DictOf("index", i+1, "index0", i, "first", i == 0, "last", i == n-1, "length", n, "revindex", n-i, "revindex0", n-i-1)
		if c.allItems {
			loop.Put("allitems", value.NewList(items...))
		}
		if i+1 < n {
			loop.Put("nextitem", items[i+1])
		}
		if i > 0 {
			loop.Put("previtem", items[i-1])
		}
		variables.Put("ansible_loop", loop)
	}
	return variables
}
