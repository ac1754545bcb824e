package task

import (
	"context"
	"time"

	"goplay/internal/base/clock"
	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
	"goplay/templating"
)

// Interceptor stands between the stages of one job. Each stage's method may call next, or answer in its place.
// Items come one after another, but an action may call modules side by side.
type Interceptor interface {
	// Monitor follows the templates that are evaluated for a purpose. It may be nil.
	Monitor(Purpose) templating.Monitor
	// NoItems is asked when a loop has no items, or err keeps it from having any. A result takes the loop's place.
	NoItems(e *Execution, err error) *Result
	Item(ctx context.Context, e *Execution, next func(context.Context) (*Result, error)) (*Result, error)
	Action(ctx context.Context, e *Execution, next func(context.Context) (*value.Dict, error)) (*value.Dict, error)
	Module(ctx context.Context, e *Execution, call *ModuleCall) (*value.Dict, error)
	// Wait sleeps between two items, or between two attempts.
	Wait(ctx context.Context, wait Wait) error
}

// Purpose is what a template is evaluated for.
type Purpose uint8

// The purposes.
const (
	// ForContent covers the arguments, the loop and the action: what may end up in a file or a result.
	ForContent Purpose = iota
	// ForEnvironment is the keyword `environment`.
	ForEnvironment
	// ForControl covers whether, where and as whom the task runs.
	ForControl
)

// Wait is a pause in a job.
type Wait struct {
	For time.Duration
	// Retry says that another attempt follows, and not another item.
	Retry bool
}

// ModuleCall is a request that is about to go to the task's target.
type ModuleCall struct {
	Request *module.Request
	// Native is nil for a module of a project or a collection.
	Native *module.Module
	// File holds that module.
	File string
	// ThroughAnsible is set where Ansible's own connection runs the whole action. There is no Request then.
	ThroughAnsible func(context.Context) (*value.Dict, error)
	invoker        *invoker
}

// Connect leads to the target.
func (c *ModuleCall) Connect() (action.Connection, error) { return c.invoker.Connection() }

// Send makes the call, and returns the host's answer as it is.
func (c *ModuleCall) Send(ctx context.Context) (*value.Dict, error) {
	if c.ThroughAnsible != nil {
		return c.ThroughAnsible(ctx)
	}
	if c.Native == nil {
		if err := c.invoker.preparePythonModule(c.Request, c.File); err != nil {
			return nil, err
		}
	}
	connection, err := c.Connect()
	if err != nil {
		return nil, err
	}
	return connection.Call(ctx, c.Request)
}

// PassThrough is the Interceptor that lets every stage run. Others embed it.
type PassThrough struct{}

// Monitor implements Interceptor.
func (PassThrough) Monitor(Purpose) templating.Monitor { return nil }

// NoItems implements Interceptor.
func (PassThrough) NoItems(*Execution, error) *Result { return nil }

// Item implements Interceptor.
func (PassThrough) Item(ctx context.Context, _ *Execution, next func(context.Context) (*Result, error)) (*Result, error) {
	return next(ctx)
}

// Action implements Interceptor.
func (PassThrough) Action(ctx context.Context, _ *Execution, next func(context.Context) (*value.Dict, error)) (*value.Dict, error) {
	return next(ctx)
}

// Module implements Interceptor.
func (PassThrough) Module(ctx context.Context, _ *Execution, call *ModuleCall) (*value.Dict, error) {
	return call.Send(ctx)
}

// Wait implements Interceptor.
func (PassThrough) Wait(ctx context.Context, wait Wait) error { return clock.Sleep(ctx, wait.For) }

func seconds(n float64) time.Duration { return time.Duration(n * float64(time.Second)) }
