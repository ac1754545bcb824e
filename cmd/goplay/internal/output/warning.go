package output

import (
	"strings"

	"goplay/internal/base/diag"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
)

// Warn prints a warning, once.
func (c *Console) Warn(text string) { c.WarnAt(diag.Pos{}, text) }

// WarnAt prints a warning about a place, once.
func (c *Console) WarnAt(pos diag.Pos, text string) { c.notice(warnTone, "[WARNING]: "+text, pos) }

// Warning prints a warning or a deprecation, once.
func (c *Console) Warning(w *event.Warning) {
	if !w.Deprecated {
		c.WarnAt(w.Pos, w.Text)
	} else if c.settings.DeprecationWarnings {
		c.notice(deprecateTone, "[DEPRECATION WARNING]: "+strings.TrimSuffix(w.Text, ".")+
			". Deprecation warnings can be disabled by setting deprecation_warnings=False in ansible.cfg.", w.Pos)
	}
}

func (c *Console) notice(t tone, text string, pos diag.Pos) {
	if !c.firstTime(text + pos.String()) {
		return
	}
	if !c.settings.Dialect.OriginErrors {
		text = wrap(text, c.columns)
	}
	// Older releases name no place, and jobs compare their output.
	if pos.Known() && (c.settings.Dialect.OriginErrors || t == deprecateTone || c.settings.Verbosity > 0) {
		text += "\nOrigin: " + pos.String()
	}
	kind := "warning"
	if t == deprecateTone {
		kind = "deprecated"
	}
	c.aroundNotice(kind, func() { c.printTo(true, t, text) })
}

// resultWarnings prints what a module warned of.
func (c *Console) resultWarnings(data *value.Dict) {
	if !c.moduleWarnings {
		return
	}
	if warnings, ok := value.AsItems(data.Value("warnings")); ok {
		for _, warning := range warnings {
			c.Warn(value.Str(warning))
		}
	}
	if deprecations, ok := value.AsItems(data.Value("deprecations")); ok {
		for _, deprecation := range deprecations {
			if details, ok := deprecation.(*value.Dict); ok {
				deprecation = details.Value("msg")
			}
			c.Warning(&event.Warning{Text: value.Str(deprecation), Deprecated: true})
		}
	}
}

// diagnostics prints what goes to standard error whatever the output's format, and the engine's own lines.
type diagnostics struct{ *Console }

func (d diagnostics) Handle(e event.Event) {
	switch e := e.(type) {
	case *event.Warning:
		d.Warning(e)
	case *event.Fault:
		d.Error(e.Error)
	case *event.Message:
		if e.Verbosity == 0 {
			d.Print(e.Text)
		} else {
			d.Verbose(e.Verbosity, e.Text)
		}
	case *event.Result:
		if !e.Ignored {
			d.taskError(&e.Outcome)
		}
	case *event.ItemResult:
		d.taskError(&e.Outcome)
	}
}
