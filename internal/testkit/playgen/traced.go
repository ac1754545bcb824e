package playgen

import "encoding/json"

// Traced is Generate with tasks that leave a trace. Where that would print, this runs `sh step.sh LINE` on the
// controller, which the caller provides. The line has the host, the task, and what the host has gained so far.
func Traced(seed uint64) Project {
	project := Generate(seed)
	project.Args = append(project.Args, "-c", "local")
	for path, text := range project.Files {
		var data any
		if err := json.Unmarshal([]byte(text), &data); err != nil {
			panic(err)
		}
		trace(data)
		traced, err := json.MarshalIndent(data, "", " ")
		if err != nil {
			panic(err)
		}
		project.Files[path] = string(traced)
	}
	return project
}

func trace(data any) {
	switch data := data.(type) {
	case []any:
		for _, item := range data {
			trace(item)
		}
	case mapping:
		for _, item := range data {
			trace(item)
		}
		traceTask(data)
	}
}

// traceTask leaves a task that is meant to fail as it is, since a resumed run tries that again.
func traceTask(task mapping) {
	shown, prints := task["debug"].(mapping)
	if !prints || task["failed_when"] != nil {
		return
	}
	delete(task, "debug")
	name := task["name"].(string)
	switch name[len(name)-1] {
	case '3':
		task["group_by"] = mapping{"key": name}
		return
	case '7':
		task["loop"], task["loop_control"] = []int{1, 2, 3}, mapping{"loop_var": "turn"}
	}
	line := "{{ inventory_hostname }} " + name + " {{ turn | default }} {{ last.stdout | default }} {{ group_names | join }} " + shown["msg"].(string)
	task["command"], task["register"] = mapping{"argv": []string{"sh", "step.sh", line}}, "last"
}
