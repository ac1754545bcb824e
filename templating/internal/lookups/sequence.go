package lookups

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"
	"sync"

	"goplay/internal/base/value"
	"goplay/templating/internal/py"
)

// shortSequence is [start-]end[/stride][:format].
var shortSequence = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(?:([\da-fx]+)-)?([\da-fx]+)(?:/(-?[\da-fx]+))?(?::(.+))?$`)
})

func sequences(c Context, terms []Value, options *value.Dict) ([]Value, error) {
	if len(terms) == 0 && options.Len() > 0 && c.Settings().Dialect.SequenceWithoutTerms {
		terms = []Value{""}
	}
	return eachTerm(sequence)(c, terms, options)
}

func sequenceOptions(term string, options *value.Dict) (*value.Dict, error) {
	names := []string{"start", "end", "stride", "format", "count"}
	if parts := shortSequence().FindStringSubmatch(term); parts != nil {
		options = options.Copy()
		for i, part := range parts[1:] {
			if part != "" {
				options.Set(names[i], part)
			}
		}
		return options, nil
	}
	words, options, err := splitTerm(term, options, names...)
	if unknown, ok := errors.AsType[unknownOptionError](err); ok {
		return nil, fmt.Errorf("unrecognized arguments to with_sequence: ['%s']", string(unknown))
	} else if err != nil || words != "" {
		return nil, cmp.Or(err, errors.New("unrecognized arguments to with_sequence: ['_raw_params']"))
	}
	return options, nil
}

func sequence(_ Context, term string, options *value.Dict) ([]Value, error) {
	options, err := sequenceOptions(term, options)
	if err != nil {
		return nil, err
	}
	start, count, stride, err := sequenceBounds(options)
	if err = cmp.Or(err, py.CheckItems(count)); err != nil {
		return nil, err
	}
	format := textOption(options, "format", "%d")
	if strings.Count(format, "%") != 1 {
		return nil, fmt.Errorf("bad formatting string: %s", format)
	}
	formatted := make([]Value, count)
	for i := range formatted {
		if formatted[i], err = py.Percent(format, start+i*stride); err != nil {
			return nil, fmt.Errorf("problem formatting %d with %s", start+i*stride, value.Repr(format))
		}
	}
	return formatted, nil
}

func sequenceBounds(options *value.Dict) (start, count, stride int, err error) {
	start, stride = 1, 1
	var end int
	for name, target := range map[string]*int{"start": &start, "end": &end, "count": &count, "stride": &stride} {
		if given := options.Value(name); given != nil {
			parsed, _ := py.ParseInt(value.Str(given), 10)
			n, ok := parsed.(int)
			if !ok || max(n, -n) > math.MaxInt/4 {
				return 0, 0, 0, py.Errorf("LookupError", "Invalid type for configuration option plugin_type: lookup plugin: sequence "+
					"setting: %s (from Direct): invalid literal for int() with base 10: %s", name, value.Repr(given))
			}
			*target = n
		}
	}
	switch hasEnd, hasCount := options.Value("end") != nil, options.Value("count") != nil; {
	case !hasEnd && !hasCount:
		return 0, 0, 0, errors.New("must specify count or end in with_sequence")
	case hasEnd && hasCount:
		return 0, 0, 0, errors.New("can't specify both count and end in with_sequence")
	case stride == 0 || hasCount && count == 0:
		return 0, 0, 0, nil
	case hasCount:
		end = start + count*stride - 1
	}
	if stride > 0 && end < start {
		return 0, 0, 0, errors.New("to count backwards make stride negative")
	} else if stride < 0 && end > start {
		return 0, 0, 0, errors.New("to count forward don't make stride negative")
	}
	return start, (end-start)/stride + 1, stride, nil
}
