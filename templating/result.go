package templating

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/internal/py/pyliteral"
	"goplay/templating/internal/eval"
	"goplay/templating/internal/py"
)

// style says how a template's output becomes a value.
type style uint8

const (
	plainText style = iota
	// convertedText is text, unless it reads as a list, a dict or a boolean.
	convertedText
	// evaluatedText is `jinja2_native`: a lone value stays what it is, and text is read as any of Python's literals.
	evaluatedText
	// nativeValue keeps a lone value, and anything else is text.
	nativeValue
)

func (r *render) setStyle(s style) {
	r.style, r.run.Hold = s, s != plainText
	r.run.None = [...]eval.NoneStyle{evaluatedText: eval.NoneIsSpelt, nativeValue: eval.NoneIsDropped}[s]
	if s == nativeValue {
		r.run.Spelling = nativeSpelling
	}
}

func nativeSpelling(v value.Value) value.Value {
	if value.IsOmit(v) {
		return ""
	} else if _, isView := v.(py.View); isView || isContainer(v) {
		// A copy, since the template may still change what v holds. An error shows again when v is written.
		if plain, err := py.Data(v); err == nil {
			v = value.DeepCopy(plain)
		}
	}
	return value.WithoutTuples(withoutOmit(v))
}

// Join turns the output of a macro or a block into a value.
func (r *render) Join(out eval.Output) (value.Value, error) {
	switch {
	case r.style == nativeValue && out.Held:
		return out.Only, nil
	case r.style == convertedText && r.engine.dialect.ConvertWholeText:
		return spell(out)
	}
	return r.valueOf(out)
}

func spell(out eval.Output) (string, error) {
	if out.Held && out.Only != nil {
		return eval.Spell(out.Only)
	}
	return string(out.Text), nil
}

// result is the value of the whole template, with the newlines that Jinja took from its end.
func (r *render) result(out eval.Output) (v value.Value, err error) {
	if r.style == convertedText && r.engine.dialect.ConvertWholeText &&
		(r.staysText || r.program.newlines > 0 && mayBeBoolean(out)) {
		v, err = spell(out)
	} else {
		v, err = r.valueOf(out)
	}
	if err == nil && out.Held && r.style >= evaluatedText {
		v, err = r.storable(v)
	}
	text, isText := value.AsString(v)
	if !isText || r.program.newlines <= countNewlines(text) {
		return v, err
	}
	text += strings.Repeat(cmp.Or(r.program.options.Newline, "\n"), r.program.newlines-countNewlines(text))
	if isTextual(v) {
		return textual(text), err
	}
	return text, err
}

func mayBeBoolean(out eval.Output) bool {
	text, _ := value.AsString(out.Only)
	return value.TypeName(out.Only) == "bool" || slices.Contains([]string{"True", "False"}, text+string(out.Text))
}

func (r *render) valueOf(out eval.Output) (value.Value, error) {
	_, isText := value.AsString(out.Only)
	switch {
	case r.style >= evaluatedText && out.Pieces == 0:
		return nil, nil
	case !out.Held:
		return r.readText(string(out.Text)), nil
	case r.style == evaluatedText && value.SecretOf(out.Only) != nil:
		return spell(out) // its text is not read as a number
	case r.style == nativeValue || isTextual(out.Only) || r.style == evaluatedText && !isText:
		return out.Only, nil
	}
	// Printing a list and reading it back would give the same list.
	v, marks := out.Only, value.Survey(out.Only)
	if marks&value.HoldsLazy != 0 {
		var err error
		if v, err = py.Data(v); err != nil {
			return nil, err
		}
		marks = value.Survey(v)
	}
	if _, isBool := v.(bool); isBool || isContainer(v) && marks&(value.HoldsLazy|value.HoldsOpaque) == 0 {
		if marks&(value.HoldsTextual|value.HoldsOpenSecret) != 0 {
			v = value.Plain(v)
		} else if r.tracked != nil {
			v = value.DeepCopy(v) // an object that was printed twice is read back as two
		}
		return v, nil
	}
	text, err := spell(out)
	if read := r.readText(text); !py.IsMarkup(v) || read != text {
		return read, err
	}
	return v, err
}

// convertible reports whether the style would try to read text as a value.
func (s style) convertible(text string) bool {
	return s == evaluatedText ||
		s == convertedText && (strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{") || text == "True" || text == "False")
}

func (r *render) readText(text string) value.Value {
	if !r.style.convertible(text) {
		return text
	}
	parse := pyliteral.Parse
	if r.style == convertedText {
		parse = pyliteral.ParseWithJSON
	}
	code := strings.TrimLeft(text, "\n")
	v, ok := parse(code)
	if !ok || code[0] == ' ' || code[0] == '\t' { // to Python, that is an indent
		return text
	} else if inner, isText := v.(string); isText {
		return text[:1] + inner + text[:1]
	}
	return v
}

// textual keeps text from being read as a list or a dict, here and wherever it is printed alone.
func textual(text string) *value.Literal {
	return &value.Literal{Text: text, Textual: true, Computed: true}
}

func isTextual(v value.Value) bool {
	literal, ok := v.(*value.Literal)
	return ok && literal.Textual
}

// storable returns a template's value as plain data.
func (r *render) storable(v value.Value) (_ value.Value, err error) {
	if value.Inspect(v)&value.HoldsLazy != 0 {
		if v, err = py.Data(v); err != nil {
			return nil, err
		}
	}
	if value.Inspect(v)&value.HoldsLazy != 0 {
		v = value.MapLeaves(v, false, func(leaf value.Value) value.Value {
			if r.storesAsText(leaf) {
				return value.Str(leaf)
			} else if object, ok := leaf.(value.Object); ok && object.TypeName() != "type" {
				err = fmt.Errorf("Type '%s' is unsupported for variable storage.", object.TypeName())
			}
			return leaf
		})
	}
	if r.engine.dialect.NativeValues {
		v = withoutOmit(v)
	}
	if !r.engine.dialect.ReadsTuplesAsLists && r.outer == nil {
		v = value.WithoutTuples(v)
	}
	return v, err
}

// storesAsText holds for the objects of Python's datetime that a variable may hold in Ansible, and can't here.
func (r *render) storesAsText(v value.Value) bool {
	switch v.(type) {
	case py.DayTime:
		return true
	case py.TimeDelta, py.TimeZone:
		return r.style != nativeValue
	}
	return false
}

func withoutOmit(v value.Value) value.Value {
	if value.Survey(v)&value.HoldsOmit == 0 {
		return v
	}
	if d, ok := v.(*value.Dict); ok {
		kept := d.Map(withoutOmit)
		for key, item := range d.All() {
			if value.IsOmit(item) {
				kept.Delete(key)
			}
		}
		return kept
	}
	items, ok := value.AsItems(v)
	if !ok {
		return v
	}
	kept := make([]value.Value, 0, len(items))
	for _, item := range items {
		if !value.IsOmit(item) {
			kept = append(kept, withoutOmit(item))
		}
	}
	if _, isTuple := v.(value.Tuple); isTuple {
		return value.Tuple(kept)
	}
	return value.NewList(kept...)
}

// mark says of a result's text whether it may ever be evaluated.
func (r *render) mark(v value.Value) value.Value {
	// Only another template can use Markup.
	if r.outer == nil || r.engine.dialect.ConvertWholeText || isForeign(v) {
		v = value.WithoutMarkup(v)
	}
	switch marks := value.Survey(v); {
	case r.tainted:
		return r.engine.taint(v)
	case r.engine.dialect.NativeValues || marks&value.HoldsInertTemplate == 0:
		return v
	}
	return asComputed(v, r.position())
}

// asComputed lets the templates in v's plain strings be evaluated. They must be the user's own.
func asComputed(v value.Value, pos diag.Pos) value.Value {
	return value.MapLeaves(v, false, func(leaf value.Value) value.Value {
		if text, ok := leaf.(string); ok && value.LooksLikeTemplate(text) {
			return &value.Literal{Text: text, Pos: pos, Computed: true}
		}
		return leaf
	})
}

func (e *Engine) taint(v value.Value) value.Value {
	switch marks := value.Survey(v); {
	case marks&(value.HoldsPlainText|value.HoldsLiteral) == 0:
		return v
	case !e.dialect.NativeValues:
		return value.MarkUnsafe(v)
	}
	// Text that passed through unchanged is still the user's, and may serve as a condition.
	return value.MapLeaves(v, true, func(leaf value.Value) value.Value {
		if literal, ok := leaf.(*value.Literal); ok && !literal.Computed && !value.LooksLikeTemplate(literal.Text) {
			return leaf
		}
		return value.MarkUnsafe(leaf)
	})
}
