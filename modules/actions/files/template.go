package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/pycodec"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
	"goplay/templating"
)

func renderParams() []module.Param {
	return []module.Param{
		{Name: "block_start_string", Default: "{%", Doc: "What opens a statement."},
		{Name: "block_end_string", Default: "%}", Doc: "What closes a statement."},
		{Name: "variable_start_string", Default: "{{", Doc: "What opens an expression."},
		{Name: "variable_end_string", Default: "}}", Doc: "What closes an expression."},
		{Name: "comment_start_string", Doc: "What opens a comment."},
		{Name: "comment_end_string", Doc: "What closes a comment."},
		{Name: "trim_blocks", Type: module.Bool, Default: true, Doc: "Drop the newline after a statement."},
		{Name: "lstrip_blocks", Type: module.Bool, Default: false, Doc: "Drop the indentation before a statement."},
		{Name: "newline_sequence", Default: `\n`, Choices: []any{`\n`, `\r`, `\r\n`}, Doc: "How lines end."},
		{Name: "output_encoding", Default: "utf-8", Doc: "The encoding of the result. The template itself is UTF-8."},
	}
}

func templateSpec(copySpec module.Spec) module.Spec {
	params := append(renderParams(), module.Param{Name: "src", Type: module.Path, Required: true, Doc: "The template, on the controller."})
	for _, param := range copySpec.Params {
		if !slices.Contains([]string{"src", "content", "remote_src", "local_follow", "decrypt"}, param.Name) {
			params = append(params, param)
		}
	}
	return module.Spec{
		Name: "ansible.builtin.template", Summary: "Render a Jinja template into a file on the host.", CheckMode: true, Params: params,
		Traits: module.Traits{Preview: module.PreviewAction, Reach: module.ReachPaths, Batchable: true},
	}
}

func runTemplate(ctx context.Context, call *action.Call) (*value.Dict, error) {
	args := call.Args
	if err := checkTemplateTexts(call); err != nil {
		return nil, err
	}
	options, err := renderOptions(args)
	switch {
	case args.Value("state") != nil:
		return nil, errors.New("'state' cannot be specified on a template")
	case args.Value("src") == nil || args.Value("dest") == nil:
		return nil, errors.New("src and dest are required")
	case err != nil:
		return nil, err
	}
	path, err := call.FindFile("templates", options.Name)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	if err != nil || info.IsDir() {
		return nil, fmt.Errorf("could not find src=%s, %w", path, notAFile(path))
	}
	rendered, err := call.Templates().RenderFile(path, options)
	if err != nil {
		return nil, renderFailure(err)
	}
	if rendered, err = pycodec.Encode(rendered, cmp.Or(text(args, "output_encoding"), "utf-8"), pycodec.SurrogateEscape); err != nil {
		return nil, err
	}
	from := heldSource(path, []byte(rendered))
	from.perm = permissions(info)
	var own []string
	for _, param := range renderParams() {
		own = append(own, param.Name)
	}
	return send(ctx, call, from, uploadArgs(args, own...), false)
}

// checkTemplateTexts refuses what can be neither a path nor a delimiter.
func checkTemplateTexts(call *action.Call) error {
	for name, v := range call.Args.Named() {
		isDelimiter := strings.HasSuffix(name, "_string")
		if !isDelimiter && !slices.Contains([]string{"src", "dest", "newline_sequence", "output_encoding"}, name) {
			continue
		}
		if isCollection(v) {
			return requireText(call.Args, name)
		}
		if isDelimiter && text(call.Args, name) == "" && (v != nil || !call.Settings.Dialect.NullDelimiterIsDefault) {
			return fmt.Errorf("%s must not be empty", name)
		}
	}
	return nil
}

// renderFailure puts the name of Ansible's exception first, as playbooks that match on the message expect.
func renderFailure(err error) error {
	if templating.IsUndefined(err) {
		return fmt.Errorf("AnsibleUndefinedVariable: %w", err)
	}
	if templating.IsMalformedName(err) {
		return fmt.Errorf("TemplateSyntaxError: %w", err)
	}
	return fmt.Errorf("AnsibleError: %w", err)
}

func renderOptions(args *value.Dict) (action.RenderOptions, error) {
	options := action.RenderOptions{
		Name: text(args, "src"), Dest: text(args, "dest"),
		BlockStart: text(args, "block_start_string"), BlockEnd: text(args, "block_end_string"),
		VariableStart: text(args, "variable_start_string"), VariableEnd: text(args, "variable_end_string"),
		CommentStart: text(args, "comment_start_string"), CommentEnd: text(args, "comment_end_string"),
		Newline:    strings.NewReplacer(`\n`, "\n", `\r`, "\r").Replace(text(args, "newline_sequence")),
		TrimBlocks: flag(args, "trim_blocks", true), LstripBlocks: flag(args, "lstrip_blocks", false),
	}
	if !slices.Contains([]string{"", "\n", "\r", "\r\n"}, options.Newline) {
		return options, errors.New("newline_sequence needs to be one of: \n, \r or \r\n")
	}
	for _, name := range []string{"trim_blocks", "lstrip_blocks"} {
		if _, ok := value.AsBool(args.Value(name)); !ok && args.Value(name) != nil {
			return options, fmt.Errorf("The value '%s' is not a valid boolean for %s", text(args, name), name)
		}
	}
	return options, nil
}
