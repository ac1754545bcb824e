package filters

import (
	"cmp"

	"goplay/internal/base/value"
	"goplay/internal/py/pypath"
	"goplay/templating/internal/py"
)

// onPath makes a filter without arguments from a function of a path.
func onPath[T any](change func(string) T) filter {
	return func(_ Context, input Value, args Args) (Value, error) {
		path, err := pathOf(input)
		if err != nil {
			return nil, err
		}
		return value.From(change(path)), args.Bind()
	}
}

func pathOf(v Value) (string, error) {
	path, ok := value.AsString(v)
	if !ok {
		return "", cmp.Or(py.Defined(v), py.TypeErrorf("expected str, bytes or os.PathLike object, not %s", value.TypeName(v)))
	}
	return path, nil
}

// pathsOf reads a list of one or more paths.
func pathsOf(input Value, args Args) ([]string, error) {
	items, ok := value.AsItems(input)
	if !ok {
		return nil, py.TypeErrorf("|%s expects a sequence, got %s instead.", args.Name, pyType(input))
	} else if len(items) == 0 {
		return nil, py.ValueErrorf("%s() arg is an empty sequence", args.Name)
	}
	paths := make([]string, len(items))
	for i, item := range items {
		var err error
		if paths[i], err = pathOf(item); err != nil {
			return nil, err
		}
	}
	return paths, args.Bind()
}

func expandUser(path string) string { return pypath.ExpandUser(pypath.Local, path) }
func expandVars(c Context, input Value, args Args) (Value, error) {
	if err := c.PermitEnvironment(); err != nil {
		return nil, err
	}
	return onPath(func(path string) string { return pypath.ExpandVars(pypath.Local, path) })(c, input, args)
}
func realPath(path string) string { return pypath.Real(pypath.Local, path) }

func splitExtension(path string) value.Tuple {
	root, extension := pypath.SplitExt(path)
	return value.Tuple{root, extension}
}

func pathJoin(_ Context, input Value, args Args) (Value, error) {
	if path, ok := value.AsString(input); ok {
		return path, args.Bind()
	}
	if !py.IsIterable(input) {
		return nil, py.TypeErrorf("|path_join expects string or sequence, got <class '%s'> instead.", value.TypeName(input))
	}
	paths, err := pathsOf(input, args)
	return pypath.Join("", paths...), err
}

func commonPath(_ Context, input Value, args Args) (Value, error) {
	paths, err := pathsOf(input, args)
	if err != nil {
		return nil, err
	}
	common, err := pypath.Common(paths)
	if err != nil {
		return nil, py.ValueErrorf("%s", err)
	}
	return common, nil
}

func relativePath(_ Context, input Value, args Args) (Value, error) {
	start := "."
	path, err := bindText(input, args, "start?", &start)
	if err != nil {
		return nil, err
	}
	relative, err := pypath.Rel(path, start)
	if err != nil {
		return nil, py.ValueErrorf("%s", err)
	}
	return relative, nil
}

func windowsSplitDrive(path string) value.Tuple {
	drive, rest := pypath.WindowsSplitDrive(path)
	return value.Tuple{drive, rest}
}
