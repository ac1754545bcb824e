package playbook

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/internal/py/pypath"
)

// taskInclude reads import_tasks, include_tasks and the removed include.
func (l *Loader) taskInclude(task *Task, name string, data *value.Dict, actionKey string, outer Context) (Step, error) {
	if file, ok := task.Args.Delete("file"); ok && !task.Args.Has(rawParams) {
		task.Args.Put(rawParams, file)
	}
	if !task.Args.True(rawParams) {
		return nil, diag.Syntaxf(task.Pos, "No file specified for %s", task.Action)
	}
	if err := takeApply(task, name == "include_tasks"); err != nil {
		return nil, err
	}
	static := name == "import_tasks"
	if name == "include" {
		static = l.readOldInclude(task, data, actionKey)
	} else if err := checkOptions(task, []string{rawParams}); err != nil {
		return nil, err
	}
	if !static {
		task.Kind = IncludeTasks
		return task, l.makeDynamic(task, data, actionKey, outer, name != "include")
	}
	if task.Loop != nil {
		return nil, diag.Syntaxf(task.Pos, "You cannot use loops on '%s' statements. You should use 'include_tasks' instead.", name)
	}
	file, err := l.staticText(&task.Context, task.Args.Value(rawParams))
	if err != nil {
		return nil, err
	}
	done, err := l.importing(task.Pos, file)
	if err != nil {
		return nil, err
	}
	defer done()
	steps, err := l.taskFile(task.FindTaskFile(file), task.Context, task.Pos)
	return &Block{Body: steps}, err
}

// readOldInclude turns the parameters of `include` into variables, and reports whether it is static.
func (l *Loader) readOldInclude(task *Task, data *value.Dict, actionKey string) bool {
	l.deprecate(data.KeyPos(actionKey), "`include` was removed from Ansible; use `include_tasks` or `import_tasks`.")
	file, _ := task.Args.Delete(rawParams)
	if tags, ok := task.Args.Delete("tags"); ok {
		split, _ := splitTags(tags, task.Pos) // k=v gives text, which always splits
		task.set(Tags, split, task.Pos)
	}
	vars := task.Args
	for key, v := range data.Named() {
		if key != actionKey && !taskOwner.has(key) && !strings.HasPrefix(key, "with_") {
			vars.PutAt(key, v, data.KeyPos(key))
		}
	}
	task.OwnVars, task.Args = vars.Update(task.OwnVars), value.DictOf(rawParams, file)
	task.Params = extended(task.Params, task.OwnVars)
	if static, given := value.AsBool(data.Value("static")); given {
		return static
	}
	return value.Inspect(file) == 0 && task.Loop == nil && !task.dynamic && exists(task.FindTaskFile(value.Str(file)))
}

func takeApply(task *Task, allowed bool) error {
	apply, given := task.Args.Delete("apply")
	if !given {
		return nil
	}
	if !allowed {
		return diag.Syntaxf(task.Pos, "Invalid options for %s: apply", task.Action)
	}
	var ok bool
	if task.Apply, ok = apply.(*value.Dict); !ok {
		return diag.Syntaxf(task.Pos, "Expected a dict for apply but got %s instead", value.TypeName(apply))
	}
	return blockOwner.check(task.Apply)
}

func checkOptions(task *Task, valid []string) error {
	for key := range task.Args.Named() {
		if !slices.Contains(valid, key) {
			return diag.Syntaxf(task.Args.KeyPos(key), "Invalid options for %s: %s", task.Action, key).WithHint(diag.Suggest(key, valid))
		}
	}
	return nil
}

// makeDynamic refuses the keywords that a dynamic include can't pass on, and keeps the context for its tasks.
func (l *Loader) makeDynamic(task *Task, data *value.Dict, actionKey string, outer Context, strict bool) error {
	for key := range data.Named() {
		if !strict || key == actionKey || key == "static" || slices.Contains(includeKeys, key) || !taskOwner.has(key) {
			continue
		}
		if key == "notify" && task.Handler {
			continue
		}
		if l.Settings.InvalidTaskAttributeFailed {
			owner := map[Kind]string{IncludeTasks: "TaskInclude", IncludeRole: "IncludeRole"}[task.Kind]
			return invalidAttribute(data, key, owner).WithHint("To give it to the included tasks, put it under `apply` or on a block.")
		}
		l.warn(data.KeyPos(key), "Ignoring invalid attribute: "+key)
	}
	if data.Has("static") {
		l.deprecate(data.KeyPos("static"), "`static` was removed from Ansible; use an import or an include.")
	}
	outer.dynamic, outer.Collections = true, task.Collections
	if task.OwnVars.Len() > 0 {
		outer.Params = extended(outer.Params, task.OwnVars)
		task.Params = outer.Params
	}
	task.Outer = &outer
	return nil
}

// includedContext is what the tasks of a dynamic include inherit, for one item of its loop.
func (l *Loader) includedContext(task *Task, loopVars *value.Dict) (Context, error) {
	c := *task.Outer
	if len(c.Files) >= maxIncludeDepth {
		return c, diag.Errorf(task.Pos, "A recursion loop was detected: includes are nested more than %d levels deep", maxIncludeDepth)
	}
	if loopVars.Len() > 0 {
		c.Params = extended(c.Params, loopVars)
	}
	c, _, err := l.enter(c, task.Apply, "Block")
	return c, err
}

// IncludeTasks loads the file of a dynamic include.
func (l *Loader) IncludeTasks(task *Task, path string, loopVars *value.Dict) (*Loaded, error) {
	loaded := l.begin()
	c, err := l.includedContext(task, loopVars)
	if err == nil {
		loaded.Steps, err = l.taskFile(path, c, task.Pos)
	}
	number(loaded.Steps)
	return loaded, err
}

func (l *Loader) taskFile(path string, c Context, pos diag.Pos) ([]Step, error) {
	data, err := l.read(path, pos)
	if err != nil {
		return nil, err
	}
	if _, isList := data.(*value.List); data != nil && !isList {
		return nil, diag.Syntaxf(placeOf(data, pos), "included task files must contain a list of tasks")
	}
	c.Files, c.inBlock = extended(c.Files, path), false
	return l.steps(data, c, pos)
}

// FindTaskFile returns the path of an included file: where it exists, or else where it is first looked for.
func (c *Context) FindTaskFile(name string) string {
	var dirs []string
	for _, file := range slices.Backward(c.Files) {
		dir := filepath.Dir(file)
		dirs = append(dirs, dir, filepath.Join(dir, "tasks"))
	}
	if c.Role != nil {
		if c.Handler {
			dirs = append(dirs, filepath.Join(c.Role.Path, "handlers"))
		}
		dirs = append(dirs, filepath.Join(c.Role.Path, "tasks"), c.Role.Path)
	}
	if len(dirs) > 0 {
		dirs = append(dirs, filepath.Join(c.Play.Dir, "tasks"))
	}
	for _, dir := range dirs {
		if path := under(dir, name); exists(path) {
			return path
		}
	}
	return under(c.Play.Dir, name)
}

// under resolves name against dir, unless it is absolute or in a home folder.
func under(dir, name string) string {
	if name = pypath.ExpandUser(pypath.Local, name); filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
