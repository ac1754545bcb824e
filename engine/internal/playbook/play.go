package playbook

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"goplay/internal/base/diag"
	"goplay/internal/base/names"
	"goplay/internal/base/value"
	"goplay/internal/format/kv"
)

// imported is what import_playbook hands to the plays of its file.
type imported struct {
	vars       *value.Dict
	when, tags []*Setting
	collection string
}

// Load reads a playbook, given as a path or as a collection's name for it.
func (l *Loader) Load(path string) (*Playbook, error) {
	plays, err := l.loadFile(path, "", imported{}, diag.Pos{})
	inCollection, _ := l.Catalog.FindPlaybook(path)
	return &Playbook{Path: cmp.Or(inCollection, path), Plays: plays}, err
}

// AdhocPath is the path of a playbook that came from no file.
const AdhocPath = "__adhoc_playbook__"

// LoadData reads plays that came from no file.
func (l *Loader) LoadData(data value.Value, dir string) (*Playbook, error) {
	plays, err := l.loadPlays(data, dir, "", imported{})
	return &Playbook{Path: AdhocPath, Plays: plays}, err
}

func (l *Loader) loadFile(name, dir string, outer imported, pos diag.Pos) ([]*Play, error) {
	path, collection := l.Catalog.FindPlaybook(name)
	if path == "" {
		var err error
		if path, err = filepath.Abs(under(dir, name)); err != nil {
			return nil, err
		}
	}
	data, err := l.read(path, pos)
	if err != nil {
		return nil, err
	}
	if data == nil {
		return nil, diag.Syntaxf(diag.Pos{File: path}, "Empty playbook, nothing to do: %s", path)
	}
	return l.loadPlays(data, filepath.Dir(path), collection, outer)
}

func (l *Loader) loadPlays(data value.Value, dir, collection string, outer imported) ([]*Play, error) {
	list, ok := data.(*value.List)
	if !ok {
		return nil, diag.Syntaxf(value.PosOf(data), "A playbook must be a list of plays, got a %s instead", value.TypeName(data))
	}
	if len(list.Items) == 0 {
		return nil, diag.Syntaxf(list.Pos, "A playbook must contain at least one play")
	}
	l.Catalog.AddPlaybookDir(dir)
	outer.collection = cmp.Or(collection, l.Catalog.CollectionOf(dir), outer.collection)
	var plays []*Play
	for _, item := range list.Items {
		entry, ok := item.(*value.Dict)
		if !ok {
			return nil, diag.Syntaxf(placeOf(item, list.Pos), "playbook entries must be either valid plays or 'import_playbook' statements")
		}
		if key := importKey(entry); key != "" {
			more, err := l.importPlaybook(entry, key, dir, outer)
			if err != nil {
				return nil, err
			}
			plays = append(plays, more...)
			continue
		}
		play, err := l.loadPlay(entry, dir, outer)
		if err != nil {
			return nil, err
		}
		plays = append(plays, play)
	}
	return plays, nil
}

func importKey(entry *value.Dict) string {
	for key := range entry.Named() {
		if name := names.Plugin(key).Within(); name == "import_playbook" || name == "include" {
			return key
		}
	}
	return ""
}

func (l *Loader) importPlaybook(entry *value.Dict, key, dir string, outer imported) ([]*Play, error) {
	pos := entry.KeyPos(key)
	name, ok := entry.Value(key).(*value.Literal)
	if !ok {
		return nil, diag.Syntaxf(pos, "playbook import parameter must be a string indicating a file path, got %s instead", value.TypeName(entry.Value(key)))
	}
	if names.Plugin(key).Within() == "include" {
		l.deprecate(pos, "`include` was removed from Ansible; use `import_playbook`.")
	}
	entry = entry.Copy()
	entry.Delete(key)
	if err := importOwner.check(entry); err != nil {
		return nil, err
	}
	inline, err := kv.Parse(name, false)
	if err != nil {
		return nil, err
	}
	file, _ := inline.Delete("_raw_params")
	if tags, ok := inline.Delete("tags"); ok {
		entry.Set("tags", tags)
	}
	c, vars, err := l.enter(Context{Play: &Play{Dir: dir}}, entry, "PlaybookInclude")
	if err != nil {
		return nil, err
	}
	inner := imported{
		vars: inline.Update(vars).Update(outer.vars), collection: outer.collection,
		when: slices.Concat(outer.when, c.Settings(When)), tags: slices.Concat(outer.tags, c.Settings(Tags)),
	}
	c.Vars = []*value.Dict{inner.vars}
	path, err := l.staticText(&c, file)
	if err != nil {
		return nil, err
	}
	done, err := l.importing(pos, path)
	if err != nil {
		return nil, err
	}
	defer done()
	return l.loadFile(strings.TrimSpace(path), dir, inner, pos)
}

func (l *Loader) loadPlay(data *value.Dict, dir string, outer imported) (*Play, error) {
	data, err := renameUser(l.modernize(data))
	if err != nil {
		return nil, err
	}
	if err := playOwner.check(data); err != nil {
		return nil, err
	}
	play := &Play{Pos: data.Pos, Data: data, Dir: dir, Name: data.Value("name"), Options: pick(data, playOptions), collection: outer.collection}
	play.terseTitles = l.Settings.Dialect.TitleOmitsRepeatedRole
	play.VarsFiles = value.Listed(data.Value("vars_files"))
	if play.Hosts, err = readHosts(data); err != nil {
		return nil, err
	}
	if play.Prompts, err = readPrompts(data); err != nil {
		return nil, err
	}
	vars, err := l.readVars(data, "Play")
	if err != nil {
		return nil, err
	}
	play.Vars = vars.Copy().Update(outer.vars)
	c := Context{Play: play, Collections: play.searching(nil)}
	for _, s := range outer.when {
		c.set(When, s.Value, s.Pos)
	}
	for _, s := range outer.tags {
		c.set(Tags, s.Value, s.Pos)
	}
	if play.Context, err = l.inherit(c, data, playOwner.inherited); err != nil {
		return nil, err
	}
	if play.Gather, err = l.gatherTask(play); err != nil {
		return nil, err
	}
	return play, l.loadSections(play, data)
}

func (l *Loader) loadSections(play *Play, data *value.Dict) error {
	loaded := l.begin()
	defer func() { play.Handlers = loaded.Handlers }()
	roles, err := l.playRoles(play, data)
	if err != nil {
		return err
	}
	handlers := play.Context
	handlers.Handler = true
	steps, err := l.steps(data.Value("handlers"), handlers, data.KeyPos("handlers"))
	if err != nil {
		return err
	}
	loaded.Handlers = append(loaded.Handlers, handlerGroups(steps)...)
	// Not in running order: this one decides which imported role's variables and handlers come last.
	for _, i := range []int{0, 2, 1} {
		key := []string{"pre_tasks", "tasks", "post_tasks"}[i]
		if v := data.Value(key); v != nil && key != "tasks" && value.TypeName(v) != "list" {
			return diag.Syntaxf(data.KeyPos(key), "A malformed block was encountered while loading %s: it should be a list", key)
		}
		if play.Sections[i], err = l.steps(data.Value(key), play.Context, data.KeyPos(key)); err != nil {
			return err
		}
	}
	play.Sections[1] = append(roles, play.Sections[1]...)
	number(slices.Concat([]Step{play.Gather}, slices.Concat(play.Sections[:]...)))
	return nil
}

// handlerGroups flattens handlers: each block is a group, and so is each run of bare tasks.
func handlerGroups(steps []Step) (groups [][]*Task) {
	bare := false
	for _, step := range steps {
		switch step := step.(type) {
		case *Block:
			groups, bare = append(groups, slices.Collect(Tasks(step.Body))), false
		case *Task:
			if !bare {
				groups, bare = append(groups, nil), true
			}
			groups[len(groups)-1] = append(groups[len(groups)-1], step)
		}
	}
	return groups
}

func (l *Loader) gatherTask(play *Play) (*Task, error) {
	args := pick(play.Options, []string{"gather_subset", "gather_timeout", "fact_path"})
	s := l.Settings
	for name, configured := range value.DictOf("gather_subset", s.GatherSubset, "gather_timeout", s.GatherTimeout, "fact_path", s.FactPath).Named() {
		if !args.Has(name) && value.Truthy(configured) {
			args.Put(name, configured)
		}
	}
	task, err := l.implicitTask(play.Context, "gather_facts", "Gathering Facts", args, play.Pos)
	if err == nil && play.Setting(Tags) != nil {
		task.keywords[Tags] = play.Setting(Tags)
	}
	if err == nil {
		task.set(RunOnce, false, play.Pos)
	}
	return task, err
}

// implicitTask makes a task that nobody wrote, tagged `always`.
func (l *Loader) implicitTask(c Context, action, name string, args *value.Dict, pos diag.Pos) (*Task, error) {
	entry, err := l.Catalog.Resolve(action, nil)
	if err == nil && entry == nil {
		err = diag.Errorf(pos, "this build of goplay lacks %s", action)
	}
	c.set(Tags, value.NewList("always"), pos)
	return &Task{Context: c, Pos: pos, Name: name, Action: action, Entry: entry, Args: args}, err
}

func readHosts(data *value.Dict) ([]value.Value, error) {
	v, given := data.Get("hosts")
	pos := data.KeyPos("hosts")
	if !given {
		return nil, diag.Syntaxf(pos, "the field 'hosts' is required but was not set")
	}
	if !value.Truthy(v) {
		return nil, diag.Syntaxf(pos, "Hosts list cannot be empty. Please check your playbook")
	}
	_, isList := v.(*value.List)
	for _, entry := range value.Listed(v) {
		switch _, isText := value.AsString(entry); {
		case entry == nil:
			return nil, diag.Syntaxf(pos, "Hosts list cannot contain values of 'None'. Please check your playbook")
		case !isText && isList:
			return nil, diag.Syntaxf(pos, "Hosts list contains an invalid host value: '%s'", value.Str(entry))
		case !isText:
			return nil, diag.Syntaxf(pos, "Hosts list must be a sequence or string. Please check your playbook.")
		}
	}
	return value.Listed(v), nil
}

func readPrompts(data *value.Dict) (prompts []*value.Dict, err error) {
	keys := []string{"name", "prompt", "default", "private", "confirm", "encrypt", "salt_size", "salt", "unsafe"}
	for _, item := range value.Listed(data.Value("vars_prompt")) {
		prompt, ok := item.(*value.Dict)
		if !ok || !prompt.Has("name") {
			return nil, diag.Syntaxf(placeOf(item, data.Pos), "Invalid vars_prompt data structure, missing 'name' key")
		}
		for key := range prompt.Named() {
			if !slices.Contains(keys, key) {
				return nil, diag.Syntaxf(prompt.KeyPos(key), "Invalid vars_prompt data structure, found unsupported key '%s'", key).
					WithHint(diag.Suggest(key, keys))
			}
		}
		prompts = append(prompts, prompt)
	}
	return prompts, nil
}

// pick returns those of keys that have a value in data.
func pick(data *value.Dict, keys []string) *value.Dict {
	picked := &value.Dict{}
	if data != nil {
		picked.Pos = data.Pos
	}
	for key, v := range data.Named() {
		if v != nil && slices.Contains(keys, key) {
			picked.PutAt(key, v, data.KeyPos(key))
		}
	}
	return picked
}

func placeOf(v value.Value, fallback diag.Pos) diag.Pos {
	if pos := value.PosOf(v); pos.Known() {
		return pos
	}
	return fallback
}
