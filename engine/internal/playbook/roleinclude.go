package playbook

import (
	"fmt"
	"path/filepath"
	"slices"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
)

var (
	roleFileOptions = []string{"tasks_from", "vars_from", "defaults_from", "handlers_from"}
	roleOptions     = extended(roleFileOptions, "name", "allow_duplicates", "public", "rolespec_validate", "private")
)

// roleInclude reads import_role and include_role.
func (l *Loader) roleInclude(task *Task, name string, data *value.Dict, actionKey string, outer Context) (Step, error) {
	if task.Handler {
		return nil, diag.Syntaxf(task.Pos, "Using '%s' as a handler is not supported.", task.Action)
	}
	if role, ok := task.Args.Delete("role"); ok && !task.Args.Has("name") {
		task.Args.Put("name", role)
	}
	if task.Args.Value("name") == nil {
		return nil, diag.Syntaxf(task.Pos, "'name' is a required field for %s.", task.Action)
	}
	if err := takeApply(task, name == "include_role"); err != nil {
		return nil, err
	}
	if err := checkOptions(task, roleOptions); err != nil {
		return nil, err
	}
	for key, v := range pick(task.Args, roleFileOptions).Named() {
		if _, isText := value.AsString(v); !isText {
			return nil, diag.Syntaxf(task.Args.KeyPos(key), "Expected a string for %s but got %s instead", key, value.TypeName(v))
		}
	}
	if static, _ := value.AsBool(data.Value("static")); name == "include_role" && !static {
		task.Kind = IncludeRole
		return task, l.makeDynamic(task, data, actionKey, outer, true)
	}
	if task.Loop != nil {
		return nil, diag.Syntaxf(task.Pos, "You cannot use loops on 'import_role' statements. You should use 'include_role' instead.")
	}
	options := task.Args.Copy()
	for key, v := range task.Args.Named() {
		text, err := l.staticText(&task.Context, v)
		if err != nil {
			return nil, err
		}
		options.Put(key, text)
	}
	roles := &task.Play.Roles
	if task.dynamic {
		roles = &l.loaded.Roles
	}
	place := len(*roles) // before those that it imports
	role, step, err := l.loadRole(roleUse{name: options.Text("name"), pos: task.Pos, options: options, includeVars: task.OwnVars}, task.Context)
	if err == nil {
		role.Public = option(options, "public", !l.Settings.PrivateRoleVars)
		*roles = slices.Insert(*roles, place, role)
	}
	return step, err
}

// IncludeRole loads the role of an include_role, given its evaluated options.
func (l *Loader) IncludeRole(task *Task, options, loopVars *value.Dict) (*Loaded, error) {
	loaded := l.begin()
	c, err := l.includedContext(task, loopVars)
	if err != nil {
		return nil, err
	}
	if parent := c.Role; parent != nil { // its parameters outrank even the include's own
		for _, role := range append(parent.Ancestors(), parent) {
			if role.Params.Len() > 0 {
				c.Params = extended(c.Params, role.Params)
			}
		}
	}
	use := roleUse{name: value.Str(options.Value("name")), pos: placeOf(task.Args.Value("name"), task.Pos), options: options, includeVars: task.OwnVars.Copy().Update(loopVars)}
	role, step, err := l.loadRole(use, c)
	if err != nil {
		return nil, err
	}
	loaded.Steps = []Step{step}
	number(loaded.Steps)
	// Only a setting that was really made reaches an include.
	_, origin, _ := l.Settings.Lookup("DEFAULT_PRIVATE_ROLE_VARS")
	role.Public, loaded.Roles = option(options, "public", origin != "default" && !l.Settings.PrivateRoleVars), slices.Insert(loaded.Roles, 0, role)
	return loaded, nil
}

// validationSteps returns the task that checks the role's arguments, if its entry point has a specification.
func (l *Loader) validationSteps(role *Role, meta *value.Dict, use roleUse, c Context) ([]Step, error) {
	if !l.Settings.Dialect.RoleArgumentsAreValidated || !option(use.options, "rolespec_validate", true) {
		return nil, nil
	}
	for _, extension := range roleExtensions[:3] {
		if path := filepath.Join(role.Path, "meta", "argument_specs"+extension); exists(path) {
			data, err := l.read(path, use.pos)
			if err != nil {
				return nil, err
			}
			meta, _ = data.(*value.Dict)
			break
		}
	}
	entryPoint := "main"
	if from := use.options.Value("tasks_from"); from != nil {
		entryPoint = value.Str(from)
	}
	spec := meta.Dict("argument_specs").Dict(entryPoint)
	if spec.Len() == 0 {
		return nil, nil
	}
	name := fmt.Sprintf("Validating arguments against arg spec '%s'", entryPoint)
	if description := spec.Value("short_description"); description != nil {
		name += " - " + value.Str(description)
	}
	args := value.DictOf(
		"argument_spec", spec.Dict("options").Copy(), "provided_arguments", role.Params,
		"validate_args_context", value.DictOf("type", "role", "name", role.Name, "argument_spec_name", entryPoint, "path", role.Path))
	task, err := l.implicitTask(c, "ansible.builtin.validate_argument_spec", name, args, spec.Pos)
	return []Step{task}, err
}
