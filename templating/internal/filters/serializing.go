package filters

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/format/yaml"
	"goplay/internal/format/yamlout"
	"goplay/templating/internal/jmespath"
	"goplay/templating/internal/py"
)

// jsonFormat holds the options of Python's json.dumps that change its text.
type jsonFormat struct {
	indent, separators Value
	sortKeys, ascii    bool
	// keysAsText sorts the keys as they are written.
	keysAsText bool
	// A secret is written in clear, unless one of these is set.
	keepSecrets, refuseSecrets, refuseSecretKeys bool
}

func (f jsonFormat) dump(input Value) (string, error) {
	options := value.JSONOptions{SortKeys: f.sortKeys, ASCII: f.ascii, Newlines: f.indent != nil}
	options.KeepVault, options.RefuseVault = f.keepSecrets, f.refuseSecrets
	options.RefuseVaultKeys, options.KeysAsText = f.refuseSecretKeys, f.keysAsText
	if f.indent != nil {
		margin := f.indent
		if _, isText := value.AsString(margin); !isText {
			var err error
			if margin, err = py.Mul(" ", margin); err != nil {
				return "", err
			}
		}
		options.Indent = value.Str(margin)
	}
	if f.separators != nil {
		item, key, err := unpackPair(f.separators)
		if err != nil {
			return "", err
		}
		options.ItemSeparator, options.KeySeparator = value.Str(item), value.Str(key)
	}
	data, err := py.SealedData(input)
	if err != nil {
		return "", err
	}
	return value.JSON(data, options)
}

func (f jsonFormat) apply(c Context, input Value, args Args) (Value, error) {
	var noEffect Value // options that only matter for values which templates never hold
	profile := "tagless"
	vaultToText := !c.Settings().Dialect.JSONKeepsSecrets
	if err := args.Bind("indent?", &f.indent, "sort_keys?", &f.sortKeys, "ensure_ascii?", &f.ascii, "separators?", &f.separators,
		"vault_to_text?", &vaultToText, "preprocess_unsafe?", &noEffect, "check_circular?", &noEffect, "skipkeys?", &noEffect,
		"allow_nan?", &noEffect, "profile?", &profile); err != nil {
		return nil, err
	}
	if profile != "tagless" {
		return nil, py.ValueErrorf("goplay has only the JSON profile 'tagless', not %s", value.Repr(profile))
	}
	f.keepSecrets = !vaultToText && c.Settings().Dialect.WrapsSecrets
	f.refuseSecretKeys = c.Settings().Dialect.WrapsSecrets
	f.keysAsText = c.Settings().Dialect.JSONSortsKeysAsText
	text, err := f.dump(input)
	if allowed, given := args.Keyword("allow_nan"); given && !value.Truthy(allowed) && err == nil && !json.Valid([]byte(text)) {
		err = py.ValueErrorf("Out of range float values are not JSON compliant")
	}
	return text, err
}

func toJSON(c Context, input Value, args Args) (Value, error) {
	if len(args.Positional) > 0 {
		return nil, py.TypeErrorf("%s() takes its options by name", args.Name)
	}
	return jsonFormat{ascii: true}.apply(c, input, args)
}

func toNiceJSON(c Context, input Value, args Args) (Value, error) {
	if c.Settings().Dialect.NiceJSONKeepsSeparators {
		args.Keywords = slices.DeleteFunc(slices.Clone(args.Keywords), func(k py.Keyword) bool { return k.Name == "separators" })
	}
	return jsonFormat{indent: 4, sortKeys: true, ascii: true, separators: value.Tuple{",", ": "}}.apply(c, input, args)
}

func toHTMLSafeJSON(c Context, input Value, args Args) (Value, error) {
	f := jsonFormat{sortKeys: true, ascii: true, refuseSecrets: true, refuseSecretKeys: c.Settings().Dialect.WrapsSecrets}
	if err := args.Bind("indent?", &f.indent); err != nil {
		return nil, err
	}
	text, err := f.dump(input)
	return value.Markup(strings.NewReplacer("<", `\u003c`, ">", `\u003e`, "&", `\u0026`, "'", `\u0027`).Replace(text)), err
}

func fromJSON(_ Context, input Value, args Args) (Value, error) {
	text, ok := value.AsString(input)
	if raw, isBytes := input.(value.Bytes); isBytes {
		text = string(raw)
	} else if !ok {
		return nil, py.TypeErrorf("the JSON object must be str, bytes or bytearray, not %s", value.TypeName(input))
	}
	var profile Value
	if err := args.Bind("profile?", &profile); err != nil {
		return nil, err
	}
	return value.ParseJSON([]byte(text))
}

func toYAML(c Context, input Value, args Args) (Value, error) {
	if len(args.Positional) > 0 {
		return nil, py.TypeErrorf("%s() takes its options by name", args.Name)
	}
	return dumpYAML(c, input, args, 2, nil)
}

func toNiceYAML(c Context, input Value, args Args) (Value, error) {
	return dumpYAML(c, input, args, 4, false)
}

func dumpYAML(c Context, input Value, args Args, indent int, flow Value) (Value, error) {
	options := yamlout.Options{
		Indent: indent, SortKeys: true, AllowUnicode: true, Aliased: c.HasIdentity, PurePython: c.Settings().Dialect.PurePythonYAML,
	}
	var width float64
	var style string
	var noEffect Value
	if err := args.Bind("indent?", &options.Indent, "width?", &width, "sort_keys?", &options.SortKeys, "default_flow_style?", &flow,
		"default_style?", &style, "explicit_start?", &options.ExplicitStart, "explicit_end?", &options.ExplicitEnd,
		"line_break?", &options.LineBreak, "encoding?", &noEffect); err != nil {
		return nil, err
	}
	options.Width = int(min(width, math.MaxInt32))
	if len(style) == 1 && strings.Contains(`'"|>`, style) {
		options.Style = style[0]
	}
	if flow == nil {
		options.Layout = yamlout.FlowLeaves
	} else if value.Truthy(flow) {
		options.Layout = yamlout.Flow
	}
	data, err := py.SealedData(input)
	if err != nil {
		return nil, err
	}
	return yamlout.Dump(data, options)
}

// fromYAML hands back anything that isn't text, since a template may have parsed it already.
func fromYAML(_ Context, input Value, args Args) (Value, error) {
	if err := args.Bind(); err != nil || !value.IsStr(input) {
		return input, err
	}
	return yaml.Parse([]byte(value.Str(input)), yaml.Options{})
}

func fromYAMLAll(c Context, input Value, args Args) (Value, error) {
	text, _ := value.AsString(input)
	if err := args.Bind(); err != nil || !value.IsStr(input) && (input != nil || !c.Settings().Dialect.NativeValues) {
		return input, err
	}
	documents, err := yaml.ParseAll([]byte(text), yaml.Options{})
	return value.NewList(documents...), err
}

func jsonQuery(_ Context, input Value, args Args) (Value, error) {
	var expression string
	if err := args.Bind("expr", &expression); err != nil {
		return nil, err
	}
	data, err := py.Data(input)
	if err != nil {
		return nil, err
	}
	result, err := jmespath.Search(expression, data)
	if err != nil {
		return nil, fmt.Errorf("JMESPathError in json_query filter plugin:\n%w", err)
	}
	return result, nil
}
