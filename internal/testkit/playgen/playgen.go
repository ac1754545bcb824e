// Package playgen makes random playbooks, to compare the engine with real Ansible. See docs/testing.md.
package playgen

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
)

// Project is a folder's files, and the arguments of ansible-playbook that run them.
type Project struct {
	Files map[string]string
	Args  []string
}

type mapping = map[string]any

type generator struct {
	*rand.Rand
	project  Project
	hosts    []string
	roles    []string
	handlers []string
	serial   int
	budget   int
}

// Generate makes the project of a seed. Its tasks need no connection, and print the variable `v`, which is set at
// many levels of precedence.
func Generate(seed uint64) Project {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), project: Project{Files: map[string]string{}}, budget: 14}
	g.hosts = []string{"a", "b", "c"}[:2+g.IntN(2)]
	g.inventory()
	var plays []any
	for range 1 + g.IntN(5)/3 {
		plays = append(plays, g.play())
	}
	g.write("site.yml", plays)
	g.project.Args = []string{"-i", "hosts.yml", "-f", "1", "site.yml"}
	for _, option := range [][]string{{"-t", "t1"}, {"--skip-tags", "t2"}, {"--force-handlers"}} {
		if g.chance(8) {
			g.project.Args = append(g.project.Args, option...)
		}
	}
	if g.chance(2) {
		g.project.Args = append(g.project.Args, "-e", "v=extra")
	}
	return g.project
}

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) name(kind string) string {
	g.serial++
	return fmt.Sprint(kind, g.serial)
}

func (g *generator) write(path string, data any) string {
	text, err := json.MarshalIndent(data, "", " ")
	if err != nil {
		panic(err)
	}
	g.project.Files[path] = string(text)
	return path
}

func (g *generator) v(level string) mapping { return mapping{"v": g.name(level)} }

// sometimes adds a key to m.
func (g *generator) sometimes(percent int, m mapping, key string, v any) {
	if g.chance(percent) {
		m[key] = v
	}
}

func (g *generator) inventory() {
	hosts := mapping{}
	for _, host := range g.hosts {
		variables := mapping{}
		g.sometimes(15, variables, "v", g.name("host"))
		hosts[host] = variables
	}
	group := mapping{"hosts": hosts}
	g.sometimes(20, group, "vars", g.v("group"))
	g.write("hosts.yml", mapping{"web": group})
	for _, path := range []string{"group_vars/all.yml", "group_vars/web.yml", "host_vars/a.yml"} {
		if g.chance(12) {
			g.write(path, g.v("file"))
		}
	}
}

func (g *generator) play() mapping {
	play := mapping{"name": g.name("play"), "hosts": "all", "gather_facts": false}
	g.handlers, g.budget = []string{g.name("handler"), g.name("handler"), "topic"}, max(g.budget, 5)
	handlers := []any{g.handler(g.handlers[0]), g.handler(g.handlers[1])}
	pick(g, handlers...).(mapping)["listen"] = "topic"
	g.sometimes(20, pick(g, handlers...).(mapping), "notify", pick(g, g.handlers[:2]...))
	play["handlers"] = handlers
	g.sometimes(20, play, "vars", g.v("play"))
	g.sometimes(20, play, "serial", pick[any](g, 1, 2, "50%", []int{1, 2}))
	g.sometimes(6, play, "any_errors_fatal", true)
	g.sometimes(6, play, "max_fail_percentage", pick(g, 0, 40, 60))
	g.sometimes(8, play, "force_handlers", true)
	g.sometimes(5, play, "tags", pick(g, "t1", "t2"))
	if g.chance(10) {
		play["vars_files"] = []string{g.write(g.name("vars")+".yml", g.v("varsfile"))}
	}
	for _, section := range []string{"pre_tasks", "post_tasks"} {
		if g.chance(20) {
			play[section] = g.steps(2)
		}
	}
	if g.chance(30) {
		play["roles"] = g.roleEntries(1)
	}
	play["tasks"] = append(g.steps(0), g.debug())
	return play
}

func (g *generator) handler(name string) mapping {
	handler := g.debug()
	if g.chance(12) {
		handler = mapping{"fail": nil, "when": g.condition()}
	}
	handler["name"] = name
	g.sometimes(30, handler, "changed_when", true)
	return handler
}

func (g *generator) roleEntries(depth int) (entries []any) {
	for range 1 + g.IntN(2) {
		entry := g.inherited(mapping{"role": g.role(depth)})
		g.sometimes(15, entry, "v", g.name("param"))
		entries = append(entries, entry)
	}
	return entries
}

func (g *generator) role(depth int) string {
	if len(g.roles) > 0 && (g.chance(40) || g.budget <= 0) {
		return pick(g, g.roles...)
	}
	name := g.name("role")
	dir := "roles/" + name + "/"
	playHandlers := g.handlers
	g.handlers = []string{"topic"} // the only one that every play has
	if g.chance(30) {
		g.handlers = append(g.handlers, g.name("handler"))
		g.write(dir+"handlers/main.yml", []any{g.handler(g.handlers[1])})
	}
	g.write(dir+"tasks/main.yml", g.steps(depth+1))
	for _, folder := range []string{"defaults", "vars"} {
		if g.chance(30) {
			g.write(dir+folder+"/main.yml", g.v(folder))
		}
	}
	if depth < 2 && g.chance(25) {
		g.write(dir+"meta/main.yml", mapping{"dependencies": g.roleEntries(depth + 1), "allow_duplicates": g.chance(20)})
	}
	g.handlers, g.roles = playHandlers, append(g.roles, name)
	return name
}

func (g *generator) condition() string {
	return fmt.Sprintf("inventory_hostname %s '%s'", pick(g, "==", "==", "!="), pick(g, g.hosts...))
}

// inherited adds the keywords that blocks, roles and imports hand down.
func (g *generator) inherited(m mapping) mapping {
	g.sometimes(12, m, "when", g.condition())
	g.sometimes(15, m, "tags", pick(g, "t1", "t1", "t2", "always", "never"))
	g.sometimes(12, m, "vars", g.v("vars"))
	g.sometimes(5, m, "ignore_errors", true)
	return m
}

func (g *generator) steps(depth int) (steps []any) {
	for range 1 + g.IntN(max(1, 4-depth)) {
		g.budget--
		if depth < 3 && g.budget > 0 && g.chance(45) {
			steps = append(steps, g.inherited(g.container(depth+1)))
		} else {
			steps = append(steps, g.task())
		}
	}
	return steps
}

func (g *generator) container(depth int) mapping {
	step := mapping{"name": g.name("step")}
	switch kind := pick(g, "block", "block", "block", "block", "include_tasks", "import_tasks", "include_role", "import_role"); kind {
	case "block":
		step["block"] = g.steps(depth)
		for _, part := range []string{"rescue", "always"} {
			if g.chance(50) {
				step[part] = g.steps(depth)
			}
		}
		g.sometimes(4, step, "any_errors_fatal", true)
	case "include_tasks", "import_tasks":
		step[kind] = g.write(g.name("tasks")+".yml", g.steps(depth))
	default:
		options := mapping{"name": g.role(depth)}
		g.sometimes(20, options, "allow_duplicates", false)
		if kind == "include_role" {
			g.sometimes(25, options, "public", true)
		}
		step[kind] = options
	}
	if step["include_tasks"] != nil || step["include_role"] != nil {
		g.sometimes(20, step, "loop", pick[any](g, []int{1, 2}, []string{"{{ inventory_hostname }}"}))
	}
	return step
}

func (g *generator) debug() mapping {
	return mapping{"name": g.name("show"), "debug": mapping{"msg": "{{ v | default('unset') }} {{ ansible_play_batch | join }}"}}
}

func (g *generator) task() mapping {
	task := g.debug()
	switch n := g.IntN(100); {
	case n < 22:
		task = mapping{"name": g.name("fail"), "fail": nil}
		g.sometimes(80, task, "when", g.condition())
	case n < 44:
		maps.Copy(task, mapping{"changed_when": pick[any](g, true, g.condition()), "notify": pick(g, g.handlers...)})
	case n < 48:
		task = mapping{"name": g.name("set"), "set_fact": g.v("fact")}
	case n < 51:
		task = mapping{"name": g.name("load"), "include_vars": g.write(g.name("vars")+".yml", g.v("included"))}
	case n < 58:
		return g.inherited(mapping{"name": g.name("flush"), "meta": "flush_handlers"})
	case n < 60:
		return mapping{"name": g.name("end"), "meta": pick(g, "end_host", "end_host", "end_play", "end_batch", "clear_host_errors"), "when": g.condition()}
	case n < 65:
		task["loop"], task["failed_when"] = []int{1, 2}, "item == 1 and "+g.condition()
	}
	g.sometimes(4, task, "run_once", true)
	return g.inherited(task)
}
