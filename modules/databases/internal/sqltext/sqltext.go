// Package sqltext writes values into SQL on the client, as Python's database drivers do.
package sqltext

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
)

// Params declares the two ways to give a query's arguments.
func Params() []module.Param {
	return []module.Param{
		{Name: "positional_args", Type: module.List, Elements: module.Raw, Doc: "A value for each `%s` in the query."},
		{Name: "named_args", Type: module.Dict, Doc: "A value for each `%(name)s` in the query."},
	}
}

// Rules go with Params.
func Rules() module.Rules {
	return module.Rules{MutuallyExclusive: [][]string{{"positional_args", "named_args"}}}
}

// Arguments gives a task's list or dict of arguments, or nil if it has none.
func Arguments(args module.Args) value.Value {
	for _, name := range []string{"positional_args", "named_args"} {
		if args.Bool(name) {
			return args.Raw(name)
		}
	}
	return nil
}

// Fill replaces each placeholder with an argument's literal, and %% with %. Without arguments the query stays as it is.
func Fill(query string, arguments value.Value, literal func(value.Value) (string, error)) (string, error) {
	if arguments == nil {
		return query, nil
	}
	source := &supply{}
	if named, isDict := arguments.(*value.Dict); isDict {
		source.named = named
	} else {
		source.unused = value.Listed(arguments)
	}
	var filled strings.Builder
	for {
		before, after, found := strings.Cut(query, "%")
		filled.WriteString(before)
		if !found {
			break
		}
		if rest, isPercent := strings.CutPrefix(after, "%"); isPercent {
			filled.WriteByte('%')
			query = rest
			continue
		}
		argument, rest, err := source.take(after)
		if err != nil {
			return "", err
		}
		text, err := literal(argument)
		if err != nil {
			return "", err
		}
		filled.WriteString(text)
		query = rest
	}
	if len(source.unused) > 0 {
		return "", errors.New("not all arguments converted during string formatting")
	}
	return filled.String(), nil
}

// supply hands out a query's arguments.
type supply struct {
	named  *value.Dict
	unused []value.Value
}

// take reads the placeholder that follows a percent sign.
func (s *supply) take(text string) (argument value.Value, rest string, err error) {
	if inside, isNamed := strings.CutPrefix(text, "("); isNamed {
		name, after, closed := strings.Cut(inside, ")s")
		if !closed {
			return nil, "", errors.New("incomplete placeholder: '%(' without ')s'")
		}
		if !s.named.Has(name) {
			return nil, "", fmt.Errorf("%s is not in named_args", value.Repr(name))
		}
		return s.named.Value(name), after, nil
	}
	rest, isPlaceholder := strings.CutPrefix(text, "s")
	if !isPlaceholder {
		return nil, "", errors.New("unsupported format character: in a query with arguments, write a percent sign as %%")
	}
	if len(s.unused) == 0 {
		return nil, "", errors.New("not enough arguments for format string")
	}
	argument, s.unused = s.unused[0], s.unused[1:]
	return argument, rest, nil
}

// Quote doubles the mark inside the text, and puts one on either side.
func Quote(text, mark string) string { return mark + strings.ReplaceAll(text, mark, mark+mark) + mark }

// Milliseconds is a query's time, as a result gives it.
func Milliseconds(elapsed time.Duration) float64 { return float64(elapsed/100) / 1e4 }
