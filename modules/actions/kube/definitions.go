package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/format/yaml"
	"goplay/internal/py/pyhttp"
	"goplay/internal/py/pyurl"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
	"goplay/modules/actions/kube/internal/cluster"
	"goplay/modules/actions/kube/internal/object"
)

func identityParams(required ...string) []module.Param {
	return []module.Param{
		{Name: "api_version", Aliases: []string{"api", "version"}, Default: "v1", Doc: "The kind's group and version."},
		{Name: "kind", Required: slices.Contains(required, "kind"), Doc: "The kind, or its plural or short name."},
		{Name: "name", Required: slices.Contains(required, "name"), Doc: "The object's name."},
		{Name: "namespace", Doc: "The object's namespace."},
	}
}

func definitionParams() []module.Param {
	return append(identityParams(),
		module.Param{
			Name: "resource_definition", Type: module.Raw, Aliases: []string{"definition", "inline"},
			Doc: "The objects: a mapping, YAML text or a list of either. What they say wins over `kind`, `name` and the like.",
		},
		module.Param{Name: "src", Type: module.Path, Doc: "A YAML file on the target, or a URL, that holds the objects."},
		module.Param{Name: "continue_on_error", Type: module.Bool, Default: false, Doc: "Record an object's error in its result, and go on."},
	)
}

func selectorParam(name, doc string) module.Param {
	return module.Param{Name: name, Type: module.List, Elements: module.Str, Default: value.NewList(), Doc: doc}
}

func hiddenFieldsParam() module.Param {
	return module.Param{Name: "hidden_fields", Type: module.List, Elements: module.Str, Doc: "Fields to leave out of the result, such as `metadata.managedFields`."}
}

// definitions returns the task's objects, with lists opened and the gaps filled from the parameters.
func (t *task) definitions(ctx context.Context) ([]*value.Dict, error) {
	documents, err := t.documents(ctx)
	if err != nil {
		return nil, err
	}
	var objects []*value.Dict
	for _, document := range documents {
		if !value.Truthy(document) {
			continue
		}
		o, err := asJSON(document)
		if err != nil {
			return nil, err
		}
		kind := cmp.Or(o.Text("kind"), t.Args.String("kind"))
		if !strings.HasSuffix(kind, "List") || !o.Has("items") {
			objects = append(objects, t.completed(o, t.Args.String("api_version"), kind))
			continue
		}
		for _, item := range object.Dicts(o.Value("items")) {
			objects = append(objects, t.completed(item, cmp.Or(o.Text("apiVersion"), t.Args.String("api_version")), strings.TrimSuffix(kind, "List")))
		}
	}
	if slices.ContainsFunc(objects, func(o *value.Dict) bool { return !o.True("kind") }) {
		return nil, errors.New("an object has no kind: give one in its definition, or with the parameter `kind`")
	}
	return objects, nil
}

// asJSON gives a definition the text keys that the server will return, so that `9000:` compares equal to "9000".
func asJSON(document value.Value) (*value.Dict, error) {
	text, err := value.JSON(document, value.JSONOptions{})
	if err != nil {
		return nil, err
	}
	parsed, err := value.ParseJSON([]byte(text))
	o, isDict := parsed.(*value.Dict)
	if err == nil && !isDict {
		err = fmt.Errorf("a resource definition must be a mapping, not a %s", value.TypeName(document))
	}
	return o, err
}

func (t *task) completed(o *value.Dict, apiVersion, kind string) *value.Dict {
	metadata := o.Dict("metadata").Copy()
	for _, field := range [][2]string{{"name", "name"}, {"namespace", "namespace"}, {"generateName", "generate_name"}} {
		if given := t.Args.String(field[1]); given != "" && !metadata.True(field[0]) {
			metadata.Set(field[0], given)
		}
	}
	return o.Copy().Set("kind", cmp.Or(o.Text("kind"), kind)).Set("apiVersion", cmp.Or(o.Text("apiVersion"), apiVersion)).Set("metadata", metadata)
}

func (t *task) hasDefinition() bool {
	return value.Truthy(t.Args.Raw("resource_definition")) || t.Args.String("src") != "" || value.Truthy(t.Args.Raw("template"))
}

func (t *task) documents(ctx context.Context) (documents []value.Value, err error) {
	switch src := t.Args.String("src"); {
	case !t.hasDefinition():
		return []value.Value{value.DictOf("kind", t.Args.String("kind"))}, nil
	case t.Args.Given("template"):
		return t.renderTemplates()
	case src != "":
		text, err := t.readSource(ctx, src)
		if err != nil {
			return nil, fmt.Errorf("Failed to load resource definition: %w", err)
		}
		return yaml.ParseAll(text, yaml.Options{File: pyurl.Redact(src)})
	}
	for _, item := range t.Args.List("resource_definition") {
		parsed := []value.Value{item}
		if text, isText := item.(string); isText {
			if parsed, err = yaml.ParseAll([]byte(text), yaml.Options{File: "definition"}); err != nil {
				return nil, fmt.Errorf("Failed to load resource definition: %w", err)
			}
		}
		for _, document := range parsed {
			documents = append(documents, value.Listed(document)...)
		}
	}
	return documents, nil
}

func (t *task) readSource(ctx context.Context, src string) ([]byte, error) {
	if scheme, _, _ := strings.Cut(src, "://"); scheme == src || !slices.Contains([]string{"http", "https", "ftp"}, scheme) {
		_, text, err := t.readInput(ctx, src)
		return text, err
	}
	response, err := pyhttp.Open(ctx, cluster.ForRequests(ctx, t.target), src, pyhttp.Options{})
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if !response.OK() {
		return nil, fmt.Errorf("%s: %s", pyurl.Redact(src), response.Failure())
	}
	return io.ReadAll(response.Body)
}

func (t *task) renderTemplates() (documents []value.Value, err error) {
	for _, item := range t.Args.List("template") {
		options, err := templateOptions(item)
		if err != nil {
			return nil, err
		}
		path, err := t.action.FindFile("templates", options.Name)
		if err != nil {
			return nil, err
		}
		text, err := t.action.Templates().RenderFile(path, options)
		if err != nil {
			return nil, err
		}
		parsed, err := yaml.ParseAll([]byte(text), yaml.Options{File: path + " (as rendered)"})
		if err != nil {
			return nil, fmt.Errorf("Failed to load resource definition: %w", err)
		}
		documents = append(documents, parsed...)
	}
	return documents, nil
}

func templateOptions(item value.Value) (action.RenderOptions, error) {
	given, isDict := item.(*value.Dict)
	if !isDict {
		given = value.DictOf("path", item)
	}
	args, _, err := module.Bind(&module.Spec{Params: []module.Param{
		{Name: "path", Required: true},
		{Name: "newline_sequence", Default: "\n"},
		{Name: "variable_start_string"}, {Name: "variable_end_string"}, {Name: "block_start_string"}, {Name: "block_end_string"},
		{Name: "trim_blocks", Type: module.Bool, Default: true},
		{Name: "lstrip_blocks", Type: module.Bool},
	}}, "template", given, nil)
	return action.RenderOptions{
		Name: args.String("path"), Newline: strings.NewReplacer(`\n`, "\n", `\r`, "\r").Replace(args.String("newline_sequence")),
		VariableStart: args.String("variable_start_string"), VariableEnd: args.String("variable_end_string"),
		BlockStart: args.String("block_start_string"), BlockEnd: args.String("block_end_string"),
		TrimBlocks: args.Bool("trim_blocks"), LstripBlocks: args.Bool("lstrip_blocks"),
	}, err
}
