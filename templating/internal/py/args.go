package py

import (
	"slices"
	"strings"

	"goplay/internal/base/value"
)

// Args are the arguments of a call.
type Args struct {
	// Name is the callee's, for messages.
	Name       string
	Positional []value.Value
	Keywords   []Keyword
}

// Keyword is an argument that was given by name.
type Keyword struct {
	Name  string
	Value value.Value
}

// Keyword returns the argument that was given under name.
func (a Args) Keyword(name string) (value.Value, bool) {
	for _, k := range a.Keywords {
		if k.Name == name {
			return k.Value, true
		}
	}
	return nil, false
}

// KeywordDict returns the keyword arguments as a new dict.
func (a Args) KeywordDict() *value.Dict {
	d := value.NewDict(len(a.Keywords))
	for _, k := range a.Keywords {
		d.Put(k.Name, k.Value)
	}
	return d
}

// Bind stores the arguments as a Python signature would. Its own arguments are pairs of a name and a pointer:
//
//	width, first := 4, false
//	err := args.Bind("width?", &width, "first?", &first)
//
// A name that ends in "?" is optional, and its target keeps its default when the argument is missing.
// A *value.Value takes anything, a *bool takes the truth of anything, and *string, *int, *float64 and **value.Dict
// take that type (or None when optional, which keeps the default). "*" with a *[]value.Value takes the remaining
// positional arguments, and "**" with a *[]Keyword the remaining keywords.
func (a Args) Bind(pairs ...any) error {
	positional := a.Positional
	var taken uint64 // a bit for each keyword
	for i := 0; i < len(pairs); i += 2 {
		declared, _ := pairs[i].(string)
		switch target := pairs[i+1].(type) {
		case *[]value.Value:
			*target, positional = slices.Clone(positional), nil
			continue
		case *[]Keyword:
			*target = a.keywordsWithout(taken)
			return a.refuseSurplus(positional, nil)
		}
		name, optional := strings.CutSuffix(declared, "?")
		at := slices.IndexFunc(a.Keywords, func(k Keyword) bool { return k.Name == name })
		var given value.Value
		switch {
		case len(positional) > 0 && at >= 0:
			return TypeErrorf("%s() got multiple values for argument '%s'", a.Name, a.Keywords[at].Name)
		case len(positional) > 0:
			given, positional = positional[0], positional[1:]
		case at >= 0:
			given, taken = a.Keywords[at].Value, taken|1<<at
		case optional:
			continue
		default:
			return TypeErrorf("%s() missing 1 required positional argument: '%s'", a.Name, strings.Clone(name))
		}
		if err := a.store(name, optional, given, pairs[i+1]); err != nil {
			return err
		}
	}
	return a.refuseSurplus(positional, a.keywordsWithout(taken))
}

func (a Args) keywordsWithout(taken uint64) (rest []Keyword) {
	for i, k := range a.Keywords {
		if taken&(1<<i) == 0 {
			rest = append(rest, k)
		}
	}
	return rest
}

func (a Args) refuseSurplus(positional []value.Value, keywords []Keyword) error {
	if len(positional) > 0 {
		return TypeErrorf("%s() takes at most %d positional arguments but %d were given",
			a.Name, len(a.Positional)-len(positional), len(a.Positional))
	}
	if len(keywords) > 0 {
		return TypeErrorf("%s() got an unexpected keyword argument '%s'", a.Name, keywords[0].Name)
	}
	return nil
}

func (a Args) store(name string, optional bool, given value.Value, target any) error {
	if target, ok := target.(*value.Value); ok {
		*target = given
		return nil
	}
	if err := Defined(given); err != nil {
		return err
	}
	if target, ok := target.(*bool); ok {
		*target = value.Truthy(given)
		return nil
	}
	if given == nil && optional {
		return nil
	}
	var wanted string
	var ok bool
	switch target := target.(type) {
	case *string:
		*target, ok = value.AsString(given)
		wanted = "str"
	case *int:
		*target, ok = AsInt(given)
		wanted = "int"
	case *float64:
		*target, ok = AsFloat(given)
		wanted = "a number"
	case **value.Dict:
		var err error
		if *target, ok, err = AsDict(given); err != nil {
			return err
		}
		wanted = "dict"
	}
	if !ok {
		return TypeErrorf("%s() argument '%s' must be %s, not %s", a.Name, strings.Clone(name), wanted, value.TypeName(given))
	}
	return nil
}
