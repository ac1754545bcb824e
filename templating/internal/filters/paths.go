package filters

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"goplay/internal/base/value"
	"goplay/internal/format/searchpath"
	"goplay/templating/internal/py"
	"goplay/templating/internal/pypath"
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

func fileGlob(pattern string) []string { return pypath.GlobFiles(pattern) }

func splitExtension(path string) value.Tuple {
	extension := filepath.Ext(strings.TrimLeft(pypath.Base(path), "."))
	return value.Tuple{strings.TrimSuffix(path, extension), extension}
}

func pathJoin(_ Context, input Value, args Args) (Value, error) {
	if path, ok := value.AsString(input); ok {
		return path, args.Bind()
	}
	if !py.IsIterable(input) {
		return nil, py.TypeErrorf("|path_join expects string or sequence, got <class '%s'> instead.", value.TypeName(input))
	}
	paths, err := pathsOf(input, args)
	return searchpath.Join("", paths...), err
}

func commonPath(_ Context, input Value, args Args) (Value, error) {
	paths, err := pathsOf(input, args)
	if err != nil {
		return nil, err
	}
	var common []string
	for i, path := range paths {
		if filepath.IsAbs(path) != filepath.IsAbs(paths[0]) {
			return nil, py.ValueErrorf("Can't mix absolute and relative paths")
		}
		names := slices.DeleteFunc(strings.Split(path, "/"), func(name string) bool { return name == "" || name == "." })
		shared := 0
		for shared < len(names) && (i == 0 || shared < len(common) && common[shared] == names[shared]) {
			shared++
		}
		common = names[:shared]
	}
	if filepath.IsAbs(paths[0]) {
		return "/" + strings.Join(common, "/"), nil
	}
	return strings.Join(common, "/"), nil
}

func relativePath(_ Context, input Value, args Args) (Value, error) {
	start := "."
	path, err := bindText(input, args, "start?", &start)
	if err != nil || path == "" {
		return nil, cmp.Or(err, py.ValueErrorf("no path specified"))
	}
	if start, err = filepath.Abs(start); err != nil {
		return nil, err
	}
	if path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	return filepath.Rel(start, path)
}

// windowsDrive returns the length of the C: or \\host\share that starts a path.
func windowsDrive(path string) int {
	path = strings.ReplaceAll(path, "/", `\`)
	if _, size := utf8.DecodeRuneInString(path); !strings.HasPrefix(path, `\`) && strings.HasPrefix(path[size:], ":") {
		return size + 1
	} else if !strings.HasPrefix(path, `\\`) {
		return 0
	}
	count := 4
	if strings.HasPrefix(strings.ToUpper(path), `\\?\UNC\`) {
		count = 6
	}
	parts := strings.Split(path, `\`)
	return len(strings.Join(parts[:min(count, len(parts))], `\`))
}

func windowsSplitDrive(path string) value.Tuple {
	return value.Tuple{path[:windowsDrive(path)], path[windowsDrive(path):]}
}

func windowsBase(path string) string {
	return path[max(windowsDrive(path), strings.LastIndexAny(path, `\/`)+1):]
}

func windowsDir(path string) string {
	drive := windowsDrive(path)
	head := path[drive : len(path)-len(windowsBase(path))]
	return path[:drive] + cmp.Or(strings.TrimRight(head, `\/`), head)
}
