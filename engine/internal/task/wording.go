package task

import (
	"errors"
	"fmt"

	"goplay/internal/base/diag"
	"goplay/internal/base/dialect"
	"goplay/internal/base/value"
	"goplay/templating"
)

// wording puts a task's errors in the words of the dialect's release, since playbooks match on them.
type wording struct {
	dialect *dialect.Dialect
	task    diag.Pos
}

// conditionFailed gives an error in a condition its place, in the dialects that show one.
func (w wording) conditionFailed(condition value.Value, err error) error {
	if w.dialect.ErrorsAreChained {
		return diag.Errorf(value.PosOf(condition), "%w", err)
	}
	return err
}

func (w wording) conditionError(condition value.Value, err error) error {
	return w.placed(w.conditionFailed(condition, err))
}

// namedArgumentError is argumentError, for one argument.
func (w wording) namedArgumentError(module, name string, err error) error {
	if w.dialect.ErrorsAreChained {
		err = fmt.Errorf("Finalization of task args for '%s' failed: Error while resolving value for '%s': %w", module, name, err)
	}
	return w.argumentError(err)
}

func (w wording) argumentError(err error) error {
	return w.evaluationError(w.dialect.UndefinedOptionPrefix, err)
}

func (w wording) defaultsError(err error) error {
	return w.evaluationError(w.dialect.UndefinedDefaultPrefix, err)
}

func (w wording) evaluationError(undefinedPrefix string, err error) error {
	if !templating.IsUndefined(err) || w.dialect.ErrorsAreChained {
		return diag.Errorf(w.task, "%w", err)
	}
	return w.placed(fmt.Errorf("%s%w", undefinedPrefix, err))
}

// placed ends a message with the task's place and lines, which is what a registered `msg` holds in Ansible.
func (w wording) placed(err error) error {
	if w.dialect.ErrorsAreChained {
		return diag.Errorf(w.task, "%w", err)
	}
	return diag.Quoting(w.task, err)
}

// failure is the result of a task that an error kept from running.
func (w wording) failure(err error) *Result {
	data := value.DictOf("failed", true, "msg", value.Unsafe(err.Error()))
	if w.dialect.ErrorsAreChained {
		data.Set("msg", value.Unsafe("Task failed: "+err.Error())).Set("changed", false)
	}
	var raised interface{ Exception() string }
	if errors.As(err, &raised) && raised.Exception() != "" {
		data.Set("exception", value.Unsafe(raised.Exception()))
	}
	return &Result{Data: data, Error: err}
}
