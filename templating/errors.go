package templating

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"goplay/internal/base/diag"
	"goplay/internal/base/names"
	"goplay/internal/base/value"
	"goplay/templating/internal/eval"
	"goplay/templating/internal/filters"
	"goplay/templating/internal/py"
	"goplay/templating/internal/syntax"
	"goplay/templating/internal/tests"
)

// IsUndefined reports whether err is the use of something undefined.
func IsUndefined(err error) bool {
	u, ok := errors.AsType[*py.UndefinedError](err)
	return ok && (u.Cause == nil || IsUndefined(u.Cause))
}

// IsArithmetic reports whether err is a division by zero or an overflow.
func IsArithmetic(err error) bool {
	e, ok := errors.AsType[*py.Error](err)
	return ok && e.Exception() != ""
}

// phrasedError is an error in its final words.
type phrasedError struct {
	message string
	cause   error
}

func (e *phrasedError) Error() string { return e.message }
func (e *phrasedError) Unwrap() error { return e.cause }

// templateError is the failure of the text at origin, which is nil for a file.
type templateError struct {
	message string
	origin  *value.Literal
	cause   error
}

func (e *templateError) Error() string { return e.message }
func (e *templateError) Unwrap() error { return e.cause }

// variableError is a failure inside a variable.
type variableError struct {
	phrasedError
	name string
	pos  diag.Pos
}

// unknownPluginError is a filter or a test that doesn't exist. Jinja takes that for a syntax error.
type unknownPluginError struct {
	kind, name, message string
	// malformed marks a name that only `map`, `select` and their kin can be given. Ansible lets that error out unworded.
	malformed bool
}

// IsMalformedName reports whether err is the use of a filter or a test by a name that none could have.
func IsMalformedName(err error) bool {
	unknown, ok := errors.AsType[*unknownPluginError](err)
	return ok && unknown.malformed
}

func isOutsideNames(r rune) bool {
	return r != '_' && r != '.' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
}

func (e *unknownPluginError) Error() string { return e.message }

func (e *Engine) unknownPlugin(kind, name string) error {
	unknown := &unknownPluginError{kind: kind, name: name}
	switch {
	case e.dialect.TersePhrases:
		unknown.message = fmt.Sprintf("No %s named '%s'.", kind, name)
	case e.dialect.OldJinja:
		unknown.message = fmt.Sprintf("no %s named '%s'", kind, name)
	case name == "" || strings.ContainsFunc(name, isOutsideNames):
		unknown.message = fmt.Sprintf("Could not load \"%s\": 'invalid plugin name: ansible.builtin.%s'", name, name)
		unknown.malformed = true
	default:
		unknown.message = fmt.Sprintf("Could not load \"%s\": '%s'", name, name)
	}
	return unknown
}

func (e *Engine) pluginFailure(kind, name string, err error) error {
	if !e.dialect.TersePhrases || IsUndefined(err) {
		return err
	}
	if kind != "lookup" && names.Plugin(name).Collection() == "" {
		name = string(names.In(names.Builtin, name))
	}
	return &phrasedError{fmt.Sprintf("The %s plugin '%s' failed: %v", kind, name, err), err}
}

// failure words the error of a template or an expression as Ansible does.
func (r *render) failure(err error, what string) error {
	cause, message, source := err, err.Error(), r.program.Source
	if fault, ok := err.(*eval.Fault); ok { //nolint:errorlint // only this render's own
		cause = fault.Err
	}
	if u, ok := cause.(*py.UndefinedError); ok { //nolint:errorlint // as above
		if deferred, ok := u.Cause.(*eval.Fault); ok { //nolint:errorlint // as above
			cause = deferred.Err
		}
	}
	if what == "expression" {
		source = "{% if " + source + " %} True {% else %} False {% endif %}"
	}
	terse := r.engine.dialect.TersePhrases
	repeated := ". " + message
	if r.engine.dialect.OldJinja {
		repeated = ""
	}
	switch cause := cause.(type) { //nolint:errorlint // what is wrapped has been worded already
	case *variableError, *templateError, *phrasedError, *diag.Error:
	case *py.UndefinedError:
		if terse && cause.Owner != "" {
			message = "object of type '" + cause.Owner + "' has no attribute " + value.Repr(cause.Key)
		}
	case *syntax.Error, *unknownPluginError:
		if IsMalformedName(cause) {
			break
		}
		if !terse {
			message = "template error while templating string: " + message + ". String: " + source + repeated
		} else if what == "expression" && value.LooksLikeTemplate(r.program.Source) {
			message = "Syntax error in expression. Template delimiters are not supported in expressions: " + message
		} else {
			message = "Syntax error in " + what + ": " + message
		}
	default:
		if terse && !py.IsKind(cause, "RecursionError") && !IsUndefined(cause) {
			message = "Error rendering " + what + ": " + message
		} else if py.IsKind(cause, "TypeError") {
			message = "Unexpected templating type error occurred on (" + source + "): " + message + repeated
		}
	}
	return &templateError{message, r.origin, err}
}

// insideVariable words an error that was met in raw, which a variable holds.
func (e *Engine) insideVariable(name string, raw value.Value, err error) error {
	message, shown := err.Error(), func() string {
		if raw == nil || value.Inspect(raw)&value.HoldsVault != 0 {
			return name
		}
		return value.Str(raw)
	}
	switch undefined := IsUndefined(err); {
	case e.dialect.TersePhrases || undefined && e.dialect.UndefinedInsideIsFatal || py.IsKind(err, "RecursionError"):
	case undefined:
		message = shown() + ": " + message
	default:
		message = fmt.Sprintf("An unhandled exception occurred while templating '%s'. Error was a <class '%s'>, original message: %s",
			shown(), className(err), message)
	}
	return &variableError{phrasedError{message, err}, name, value.PosOf(raw)}
}

// maxChain is how many variables an error lists.
const maxChain = 8

// report turns an error into a *diag.Error, with the innermost place and the variables that led there.
func (t *Templar) report(err error) error {
	if err == nil {
		return nil
	}
	var origin *value.Literal
	var chain, hints []string
	reported := &diag.Error{Message: err.Error(), Cause: err}
	for inner := err; inner != nil; inner = errors.Unwrap(inner) {
		switch e := inner.(type) { //nolint:errorlint // walks the chain itself
		case *templateError:
			if origin = e.origin; origin != nil && origin.Pos.Known() {
				reported.Pos = origin.Pos
			}
		case *eval.Fault:
			if pos := t.engine.locate(origin, e.Template, e.Offset); pos.Known() {
				reported.Pos = pos
			}
		case *variableError:
			if link := e.name; link != "" && len(chain) < maxChain {
				if e.pos.Known() {
					link += " (" + e.pos.String() + ")"
				}
				chain = append(chain, link)
			}
		}
		if hint := t.suggest(inner); hint != "" {
			hints = []string{hint}
		}
	}
	if len(chain) > 0 {
		hints = append(hints, "Reached through the variable "+strings.Join(chain, ", then ")+".")
	}
	reported.Hint = strings.Join(hints, " ")
	return reported
}

// tagExtensions names the extension that brings each optional tag.
var tagExtensions = map[string]string{"do": "do", "break": "loopcontrols", "continue": "loopcontrols"}

func (t *Templar) suggest(err error) string {
	switch e := err.(type) { //nolint:errorlint // the caller walks the chain
	case *py.UndefinedError:
		if e.Name != "" && t.scope != nil {
			return diag.Suggest(e.Name, t.scope.Names())
		}
	case *unknownPluginError:
		if e.kind == "test" {
			return diag.Suggest(e.name, tests.Names())
		}
		return diag.Suggest(e.name, filters.Names())
	case *syntax.Error:
		if extension := tagExtensions[e.UnknownTag]; extension != "" {
			return "Add jinja2.ext." + extension + " to jinja2_extensions in ansible.cfg."
		}
	}
	return ""
}
