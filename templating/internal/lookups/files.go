package lookups

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/internal/format/searchpath"
	"goplay/internal/py/pypath"
	"goplay/internal/sdk/action"
	"goplay/templating/internal/py"
)

func file(c Context, name string, options *value.Dict) ([]Value, error) {
	text, err := readText(c, name, "utf-8")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, diag.Errorf(diag.Pos{}, "The 'file' lookup had an issue accessing the file '%s'. file not found, "+
			"use -vvvvv to see paths searched", name).WithKind(diag.MissingInput).WithHint(searched(err))
	} else if err != nil {
		return nil, fmt.Errorf("The 'file' lookup had an issue accessing the file '%s'. %w", name, err)
	}
	if boolOption(options, "lstrip", false) {
		text = strings.TrimLeftFunc(text, py.IsSpace)
	}
	if boolOption(options, "rstrip", true) {
		text = strings.TrimRightFunc(text, py.IsSpace)
	}
	return []Value{text}, nil
}

// searched says where a missing file was looked for.
func searched(err error) string {
	if missing, ok := errors.AsType[*searchpath.NotFoundError](err); ok && len(missing.Searched) > 0 {
		return "Searched in: " + strings.Join(missing.Searched, ", ")
	}
	return ""
}

func unvault(c Context, name string, _ *value.Dict) ([]Value, error) {
	text, err := readText(c, name, "utf-8")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, diag.Errorf(diag.Pos{}, `Unable to find file matching "%s" `, name).WithKind(diag.MissingInput)
	}
	return []Value{text}, err
}

func template(c Context, name string, options *value.Dict) ([]Value, error) {
	path, err := findFile(c, "templates", name)
	if err != nil {
		return nil, diag.Errorf(diag.Pos{}, "the template file %s could not be found for the lookup", name).
			WithKind(diag.MissingInput).WithHint(searched(err))
	}
	extra, ok, err := py.AsDict(options.Value("template_vars"))
	if err != nil || !ok && options.Value("template_vars") != nil {
		return nil, cmp.Or(err, errors.New("template_vars must be a dictionary"))
	}
	convert := boolOption(options, "convert_data", true) && (!c.Settings().Jinja2Native || boolOption(options, "jinja2_native", false))
	rendered, err := c.RenderFile(path, action.RenderOptions{
		Name: name, TrimBlocks: boolOption(options, "trim_blocks", true), LstripBlocks: boolOption(options, "lstrip_blocks", false),
		VariableStart: options.Text("variable_start_string"), VariableEnd: options.Text("variable_end_string"),
		CommentStart: options.Text("comment_start_string"), CommentEnd: options.Text("comment_end_string"),
		BlockStart: options.Text("block_start_string"), BlockEnd: options.Text("block_end_string"),
	}, extra, convert)
	return []Value{rendered}, err
}

// fileGlob expands wildcards in the last part of the pattern only, in the first folder where it matches anything.
func fileGlob(c Context, pattern string, _ *value.Dict) ([]Value, error) {
	var folders []string
	if dir := pypath.Dir(pattern); dir == "" {
		folders = searchpath.Candidates(c.SearchPath(), "files", "")
	} else if folder, err := findFile(c, "files", dir); err == nil {
		folders = []string{folder}
	} else {
		c.Warn(fmt.Sprintf("Unable to find '%s' in expected paths (use -vvvvv to see paths)", dir))
	}
	for _, folder := range folders {
		whole := pypath.Join(folder, pypath.Base(pattern))
		if err := c.Settled(whole); err != nil {
			return nil, err
		} else if paths := searchpath.GlobFiles(whole); len(paths) > 0 {
			return value.ListOf(paths).Items, nil
		}
	}
	return nil, nil
}

func firstFound(c Context, terms []Value, options *value.Dict) ([]Value, error) {
	if len(terms) == 0 {
		terms = []Value{options}
	}
	search := &candidates{subfolder: "files", skip: boolOption(options, "skip", false)}
	if err := search.add(terms, options); err != nil {
		return nil, err
	}
	for _, name := range search.names {
		if path, err := findFile(c, search.subfolder, name); err == nil {
			return []Value{path}, nil
		}
	}
	if search.skip {
		return nil, nil
	}
	return nil, diag.Errorf(diag.Pos{}, "No file was found when using first_found.").
		WithKind(diag.MissingInput).WithHint("Tried: " + strings.Join(search.names, ", "))
}

// candidates are the names that first_found tries. A name that needs an undefined variable is left out.
type candidates struct {
	names     []string
	subfolder string
	skip      bool // as the last term says
}

func (s *candidates) add(terms []Value, options *value.Dict) error {
	for _, term := range terms {
		inner, isList := value.AsItems(term)
		_, isText := value.AsString(term)
		switch own, isDict := term.(*value.Dict); {
		case isList:
			if err := s.add(inner, options); err != nil {
				return err
			}
		case own.Has(searchpath.SubfolderKey):
			s.subfolder = own.Text(searchpath.SubfolderKey)
		case isDict:
			s.addFiles(own.Value("files"), own)
		case isText:
			s.addFiles(term, options)
		case py.Defined(term) == nil:
			return fmt.Errorf("Invalid term supplied, can handle string, mapping or list of strings but got: <class '%s'> for %s",
				value.TypeName(term), value.Str(term))
		}
	}
	return nil
}

func (s *candidates) addFiles(files Value, options *value.Dict) {
	s.skip = boolOption(options, "skip", false)
	paths := splitNames(options.Value("paths"), ",:;")
	if len(value.Listed(options.Value("paths"))) == 0 {
		paths = []string{""}
	}
	for _, path := range paths {
		for _, name := range splitNames(files, ",;") {
			s.names = append(s.names, pypath.Join(path, name))
		}
	}
}

func splitNames(v Value, separators string) (names []string) {
	if inner, isList := value.AsItems(v); isList {
		for _, item := range inner {
			names = append(names, splitNames(item, separators)...)
		}
	} else if v != nil && py.Defined(v) == nil {
		for name := range strings.FieldsFuncSeq(value.Str(v), func(r rune) bool { return strings.ContainsRune(separators, r) }) {
			names = append(names, strings.TrimSpace(name))
		}
	}
	return names
}
