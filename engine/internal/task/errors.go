package task

import (
	"fmt"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/templating"
)

// conditionFailed gives an error in a condition its place, in the dialects that show one.
func (e *execution) conditionFailed(condition value.Value, err error) error {
	if e.chainsErrors() {
		return diag.Errorf(value.PosOf(condition), "%w", err)
	}
	return err
}

func (e *execution) conditionError(condition value.Value, err error) error {
	return e.placed(e.conditionFailed(condition, err))
}

func (e *execution) chainsErrors() bool { return e.Settings.Dialect.ErrorsAreChained }

// namedArgumentError is argumentError, for one argument.
func (e *execution) namedArgumentError(name string, err error) error {
	if e.chainsErrors() {
		err = fmt.Errorf("Finalization of task args for '%s' failed: Error while resolving value for '%s': %w", e.entry.Name, name, err) //nolint:staticcheck // Ansible's wording
	}
	return e.argumentError(err)
}

func (e *execution) argumentError(err error) error {
	if !templating.IsUndefined(err) || e.chainsErrors() {
		return diag.Errorf(e.Task.Pos, "%w", err)
	}
	return e.placed(fmt.Errorf("%s%w", e.Settings.Dialect.UndefinedOptionPrefix, err))
}

// placed ends a message with the task's place and lines, which is what a registered `msg` holds in Ansible.
func (e *execution) placed(err error) error {
	pos := e.Task.Pos
	if e.chainsErrors() {
		return diag.Errorf(pos, "%w", err)
	}
	return diag.Errorf(pos, "%w%s", err, diag.Quote(pos))
}
