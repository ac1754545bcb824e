package templating

import (
	"errors"
	"fmt"
	"strings"

	"goplay/internal/base/value"
	"goplay/templating/internal/py"
	"goplay/templating/internal/syntax"
)

var errUnsafeCondition = errors.New("Conditional is marked as unsafe, and cannot be evaluated.")

var errUnsafeExpression = errors.New("Encountered untrusted template or expression.")

// Condition evaluates v as `when` does. All the items of a list must hold.
func (t *Templar) Condition(v value.Value) (bool, error) {
	if list, ok := v.(*value.List); ok {
		for _, item := range list.Items {
			if holds, err := t.Condition(item); !holds {
				return false, err
			}
		}
		return true, nil
	}
	holds, err := t.condition(v)
	if err == nil {
		return holds, nil
	}
	message := err.Error()
	switch terse := t.engine.dialect.TersePhrases; {
	case IsUndefined(err) && terse:
		message = "Error while evaluating conditional: " + message
	case IsUndefined(err):
		message = fmt.Sprintf("error while evaluating conditional (%s): %s", value.Str(v), message)
		fallthrough
	case !terse:
		message = fmt.Sprintf("The conditional check '%s' failed. The error was: %s", value.Str(v), message)
	}
	return false, t.report(&templateError{message, asLiteral(v), err})
}

// asLiteral returns text in the form that a render's origin has.
func asLiteral(text value.Value) *value.Literal {
	if literal, ok := text.(*value.Literal); ok {
		return literal
	}
	return &value.Literal{Text: value.Str(text), Computed: true}
}

func (t *Templar) condition(v value.Value) (bool, error) {
	d := &t.engine.dialect
	text, isText := value.AsString(v)
	switch {
	case v == nil || isText && text == "":
		return true, t.broken(v, "Empty conditional expressions are not allowed.")
	case !isText:
		return t.truth(v, v)
	case d.EvaluateBareConditions && py.IsIdentifier(text):
		if held, found := t.rawVariable(text); found && value.TypeName(held) != "bool" {
			if unknown, ok := held.(*value.Unknown); ok {
				return false, unknown
			}
			t.engine.warn(value.PosOf(v), fmt.Sprintf("evaluating '%s' as a bare variable, this behaviour will go away and you might "+
				"need to add |bool to the expression in the future. Also see CONDITIONAL_BARE_VARS configuration toggle.", text), true)
			return t.writtenCondition(held, v)
		}
	case value.Inspect(v) == value.HoldsTemplate && !d.StrictConditions:
		t.engine.warn(value.PosOf(v), "conditional statements should not include jinja2 templating delimiters such as "+
			"{{ }} or {% %}. Found: "+text, false)
		return t.writtenCondition(v, v)
	case value.Inspect(v) == value.HoldsTemplate && isAllTemplate(text):
		return t.writtenCondition(v, v)
	}
	return t.expressionHolds(v, v)
}

func isAllTemplate(text string) bool {
	text = strings.TrimSpace(text)
	return len(text) > 3 && text[0] == '{' && strings.Contains("{%#", text[1:2]) && text[len(text)-1] == '}'
}

// writtenCondition renders source, and takes text that it gives for the condition.
func (t *Templar) writtenCondition(source, written value.Value) (bool, error) {
	v, err := t.resolve(source, failOnUndefined)
	if err != nil {
		return false, err
	}
	text, isText := value.AsString(v)
	strict := t.engine.dialect.StrictConditions
	switch {
	case strict && (v == nil || isText && text == ""):
		return t.condition(nil)
	case strict && !isText:
		t.engine.warn(value.PosOf(written), "Conditionals should not be surrounded by templating delimiters such as {{ }} or {% %}.", true)
		fallthrough
	case !isText || text == "":
		return t.truth(v, written)
	case value.IsUnsafe(v) && !t.engine.dialect.RefuseUnsafeConditions && value.Inspect(source) == value.HoldsTemplate:
		return t.taintedCondition(asLiteral(source))
	}
	return t.expressionHolds(v, written)
}

// taintedCondition evaluates a condition with text from a host written into it, provided that this text only names
// a variable, is plain data, or stays between the user's quotes.
func (t *Templar) taintedCondition(source *value.Literal) (bool, error) {
	r := t.newRender(source, t.engine.compileText(templateText, source.Text))
	r.setStyle(plainText)
	var spans [][2]int
	r.run.Printed = func(start, end int) {
		if r.tainted {
			spans = append(spans, [2]int{start, end})
		}
	}
	v, err := r.template()
	if err != nil {
		return false, err
	}
	if !syntax.Harmless(value.Str(v), spans) {
		return false, errUnsafeCondition
	}
	return t.programHolds(source, t.engine.compileText(taintedText, value.Str(v)), true)
}

func (t *Templar) expressionHolds(text, written value.Value) (bool, error) {
	source := value.Str(text)
	if !isForeign(text) {
		return t.programHolds(asLiteral(written), t.engine.compileText(conditionText, source), false)
	}
	if !t.acceptsForeign(source) {
		return false, errUnsafeCondition
	}
	return t.programHolds(asLiteral(written), t.engine.compileText(taintedText, source), true)
}

// acceptsForeign reports whether an expression that came whole from a host or a lookup may be evaluated.
func (t *Templar) acceptsForeign(source string) bool {
	return !t.engine.dialect.RefuseUnsafeConditions && syntax.Harmless(source, [][2]int{{0, len(source)}})
}

func (t *Templar) programHolds(origin *value.Literal, p *program, tainted bool) (bool, error) {
	r := t.newRender(origin, p)
	defer r.release()
	r.tainted = tainted
	v, err := r.expression(func(_ *render, v value.Value) (value.Value, error) { return v, nil })
	if err != nil {
		return false, err
	}
	return t.truth(v, origin)
}

// truth is Python's, where the dialect doesn't ask for a boolean.
func (t *Templar) truth(v, written value.Value) (bool, error) {
	holds, err := py.Truth(v)
	if _, isBool := v.(bool); isBool || err != nil || !t.engine.dialect.StrictConditions {
		return holds, err
	}
	origin := ""
	if pos := value.PosOf(v); pos.Known() {
		origin = " at '" + pos.String() + "'"
	}
	return holds, t.broken(written, fmt.Sprintf("Conditional result (%s) was derived from value of type '%s'%s. "+
		"Conditionals must have a boolean result.", value.Repr(holds), value.TypeName(v), origin))
}

// broken refuses a condition that is no boolean, or only warns if the settings allow those.
func (t *Templar) broken(written value.Value, message string) error {
	if !t.engine.dialect.StrictConditions {
		return nil
	} else if !t.engine.options.Settings.AllowBrokenConditionals {
		return errors.New(message)
	}
	t.engine.warn(value.PosOf(written), message, true)
	return nil
}

// Expression evaluates text as a bare expression. Text from a host may at most name a variable, in old dialects.
func (t *Templar) Expression(text value.Value) (value.Value, error) {
	source, kind := value.Str(text), expressionText
	if isForeign(text) {
		if !t.acceptsForeign(source) {
			return nil, t.report(errUnsafeExpression)
		}
		kind = taintedText
	}
	r := t.newRender(asLiteral(text), t.engine.compileText(kind, source))
	r.tainted = kind == taintedText
	v, err := r.expression(func(r *render, v value.Value) (value.Value, error) {
		if v == py.Blank {
			return "", nil
		}
		v, err := r.storable(r.own(v))
		if err != nil {
			return nil, err
		}
		return r.mark(v), nil
	})
	return v, t.report(err)
}
