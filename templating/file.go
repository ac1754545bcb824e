package templating

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"goplay/internal/base/value"
	"goplay/internal/py/pwd"
	"goplay/internal/py/pytime"
	"goplay/internal/sdk/action"
	"goplay/templating/internal/eval"
	"goplay/templating/internal/py"
)

// RenderFile renders a template file, as the template module does.
func (t *Templar) RenderFile(path string, options action.RenderOptions) (string, error) {
	r, verbatim, err := t.openFile(path, options, nil)
	if err != nil {
		return "", t.report(err)
	}
	r.includePath = withTemplateFolders(slices.Concat(t.searchPath(), []string{t.baseDir(), filepath.Dir(path)}))
	if r.style != nativeValue {
		r.setStyle(plainText)
	} else if verbatim != nil {
		return *verbatim, nil
	}
	v, err := r.template()
	if err != nil || v == nil {
		return "", t.report(err)
	}
	return value.Str(v), nil
}

// RenderFile renders a template file, as the template lookup does.
func (r *render) RenderFile(path string, options action.RenderOptions, extra *value.Dict, convert bool) (value.Value, error) {
	if r.tainted && extra != nil {
		extra, _ = r.engine.taint(extra).(*value.Dict)
	}
	if err := r.reaches(ReachFile, path); err != nil {
		return nil, err
	}
	inner, verbatim, err := r.openFile(path, options, extra)
	if err != nil {
		return nil, err
	} else if verbatim != nil {
		return r.unconverted(*verbatim, convert), nil
	}
	inner.includePath = append([]string{filepath.Dir(path)}, withTemplateFolders(r.searchPath())...)
	if !convert && inner.style != nativeValue {
		inner.setStyle(plainText)
	}
	v, err := inner.template()
	r.tainted = r.tainted || inner.tainted
	return r.unconverted(v, convert), err
}

func (r *render) unconverted(v value.Value, convert bool) value.Value {
	if text, isText := value.AsString(v); isText && !convert && r.style.convertible(text) {
		return textual(text)
	}
	return v
}

func withTemplateFolders(dirs []string) (folders []string) {
	for _, dir := range dirs {
		folders = append(folders, filepath.Join(dir, "templates"), dir)
	}
	return folders
}

// openFile prepares the render of a file. If that holds no template, verbatim is its content.
func (t *Templar) openFile(path string, o action.RenderOptions, extra *value.Dict) (r *render, verbatim *string, err error) {
	content, _, err := t.readFile(path)
	if err != nil {
		return nil, nil, err
	}
	key := fileKey{path: path, content: string(content), options: t.engine.compileOptions()}
	s := &key.options.Options
	s.BlockStart, s.BlockEnd, s.VariableStart, s.VariableEnd = o.BlockStart, o.BlockEnd, o.VariableStart, o.VariableEnd
	s.CommentStart, s.CommentEnd, s.Newline = o.CommentStart, o.CommentEnd, o.Newline
	s.TrimBlocks, s.LstripBlocks = o.TrimBlocks, o.LstripBlocks
	custom := slices.ContainsFunc([]string{o.BlockStart, o.VariableStart, o.CommentStart}, func(mark string) bool {
		return mark != "" && strings.Contains(key.content, mark)
	})
	if !custom && !hasDelimiters(key.content) && (!t.engine.dialect.NativeValues || !value.LooksLikeTemplate(key.content)) {
		verbatim = &key.content
	}
	scope := &fileScope{Scope: t.scope, engine: t.engine, path: path, name: cmp.Or(o.Name, path), dest: o.Dest, extra: extra}
	inside := Templar{engine: t.engine, scope: scope, monitor: t.monitor, caller: t.caller}
	return inside.newRender(nil, t.engine.compileFile(key)), verbatim, nil
}

// Load finds a template for `include`, `import` or `extends`.
func (r *render) Load(name string) (*eval.Template, error) {
	folders := r.includePath
	if folders == nil {
		folders = []string{r.baseDir()}
	}
	// As in Jinja, a name can't lead out of the folders.
	for i := 0; i < len(folders) && !slices.Contains(strings.Split(name, "/"), ".."); i++ {
		path := filepath.Join(folders[i], name)
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			continue
		}
		content, _, err := r.readFile(path)
		if err != nil {
			return nil, err
		}
		key := fileKey{path: path, content: string(content), options: r.program.options, included: true}
		key.options.RawStrings = false
		p := r.engine.compileFile(key)
		return p.Template, r.ready(p)
	}
	return nil, &eval.NotFoundError{Message: value.Repr(name) + " not found in search paths: '" + strings.Join(folders, "', '") + "'"}
}

// fileScope adds the variables that describe a template file.
type fileScope struct {
	Scope
	engine           *Engine
	path, name, dest string
	extra            *value.Dict
}

func (s *fileScope) Names() []string {
	names := slices.Concat(s.Scope.Names(), s.extra.Names(), []string{
		"ansible_managed", "template_path", "template_fullpath", "template_destpath",
		"template_host", "template_uid", "template_mtime", "template_run_date",
	})
	seen := value.NewDict(len(names))
	for _, name := range names {
		seen.Put(name, nil)
	}
	return seen.Names()
}

func (s *fileScope) Lookup(name string) (value.Value, bool) {
	if v, ok := s.extra.Get(name); ok {
		return v, true
	}
	switch name {
	case "ansible_managed":
		if v, ok := s.Scope.Lookup(name); ok && s.engine.dialect.NativeValues {
			return v, true
		}
		return s.managed(), true
	case "template_path":
		return s.name, true
	case "template_fullpath":
		path, _ := filepath.Abs(s.path)
		return path, true
	case "template_destpath":
		if s.dest == "" {
			return nil, true
		}
		return s.dest, true
	case "template_host":
		host, _ := os.Hostname()
		return host, true
	case "template_uid":
		_, owner := s.stat()
		return owner, true
	case "template_mtime":
		modified, _ := s.stat()
		return py.LocalTime(modified), true
	case "template_run_date":
		return py.LocalTime(time.Now()), true
	}
	return s.Scope.Lookup(name)
}

func (s *fileScope) stat() (modified time.Time, owner value.Value) {
	info, err := os.Stat(s.path)
	if err != nil {
		return time.Now(), nil
	}
	uid := int(info.Sys().(*syscall.Stat_t).Uid)
	if account := pwd.Lookup(strconv.Itoa(uid)); account != nil {
		return info.ModTime(), account.Name
	}
	return info.ModTime(), uid
}

// managed fills in the `ansible_managed` setting, which may hold {file}, {host}, {uid}, a date's format and templates.
func (s *fileScope) managed() value.Value {
	text := s.engine.options.Settings.AnsibleManaged
	if !strings.ContainsAny(text, "{}%") {
		return text
	}
	// The fields become variables, so that a file's name is never taken for a template or a format.
	filled, err := py.CallMethod(text, "format", py.Args{Keywords: []py.Keyword{
		{Name: "file", Value: "{{ template_path }}"}, {Name: "host", Value: "{{ template_host }}"}, {Name: "uid", Value: "{{ template_uid }}"},
	}})
	if err != nil {
		err = errors.New("the ansible_managed setting can't be filled in: " + err.Error())
		return &value.Undefined{Message: err.Error(), Cause: err}
	}
	modified, _ := s.stat()
	return &value.Literal{Text: pytime.TimeStrftime(modified.In(pytime.Local()), value.Str(filled)), Computed: true}
}
