//go:build conform

package audit

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"

	"goplay/internal/format/settings"
)

// These observers run goplay itself.

// toJSON indents, so that the line which an error quotes doesn't hold the trial's variables.
func toJSON(v any) string {
	text, _ := json.MarshalIndent(v, "", " ") // the values are plain
	return string(text)
}

func (w *world) furnish() {
	for name, content := range map[string]string{
		"ansible.csv":       "key\té,1\tthird\n",
		"ansible.ini":       "[global]\nKey = é\nkey2 = %(key)s\n[sample]\nkey = other\n",
		"flags.ini":         "[global]\nbare\n",
		"spaced":            " text \n",
		"page.j2":           "{{ given | default(1) }} {# a #} [# b #} [% 1 }} {% if true %}\n{% endif %}",
		"closed.j2":         "{{ 1 %] {# a #] {# b #}",
		"list.j2":           "{{ [1] }}",
		".netrc":            "machine 127.0.0.1 login stored password stored\n",
		"hosts":             "web zone=a\n",
		"host_vars/web.yml": "zone: b\n",
		"group_vars/spaced": "",
		"library/echo.sh":   "#!/bin/sh\n# WANT_JSON\necho \"{\\\"got\\\": $(sed s/_ansible_//g \"$1\"), \\\"env\\\": \\\"$SAMPLE\\\"}\"\n",
		"library/snake.py":  "#!/usr/bin/python\n# WANT_JSON\nprint('{}')\n",
	} {
		w.write(name, content)
	}
	echo := http.HandlerFunc(func(answer http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/moved" {
			http.Redirect(answer, r, "/", http.StatusFound)
			return
		}
		fmt.Fprintf(answer, "%v\n%s\n", r.Header, r.RequestURI)
	})
	plain, secure := httptest.NewServer(echo), httptest.NewUnstartedServer(echo)
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	w.t.Cleanup(plain.Close)
	w.t.Cleanup(secure.Close)
	w.http, w.https = plain.URL, secure.URL
}

// run returns all that goplay prints. Only a refusal is an error: any other failure is behaviour too.
func (w *world) run(args ...string) (string, error) {
	config, _ := os.ReadFile("ansible.cfg") // observe has written it
	playbook, _ := os.ReadFile("site.yml")  // an inventory's trial needs none
	plugin, _ := os.ReadFile("plugin.yml")
	key := fmt.Sprint(args, os.Environ(), string(config), string(playbook), string(plugin))
	if _, known := w.remembered[key]; !known {
		printed, err := exec.Command(os.Getenv("GOPLAY"), args...).CombinedOutput()
		if _, ran := errors.AsType[*exec.ExitError](err); !ran {
			w.check(err)
		}
		w.remembered[key] = string(printed)
	}
	printed := w.remembered[key]
	if strings.Contains(printed, "not support") {
		return "", errors.New(printed)
	}
	return printed, nil
}

func (w *world) play(values given, tasks ...map[string]any) (string, error) {
	play := map[string]any{"hosts": "all", "gather_facts": false, "ignore_errors": true, "vars": values.in(inVariable), "tasks": tasks}
	maps.Copy(play, values.in(inKeyword))
	w.write("site.yml", toJSON([]any{play}))
	return w.run("run", "-i", "localhost,", "-c", "local", "site.yml")
}

// task shows what reaches a module.
func (w *world) task(values given) (string, error) {
	return w.play(values,
		map[string]any{"echo": nil, "register": "echoed"},
		map[string]any{"snake": nil, "register": "snake", "failed_when": false},
		map[string]any{"async_status": "jid=none", "register": "job", "failed_when": false},
		map[string]any{"gather_facts": "gather_subset=!all,!min,python"},
		map[string]any{"debug": map[string]any{"msg": "{{ [echoed, snake, job, ansible_facts] }}"}},
	)
}

// calls are what each lookup is tried on. An option is added to their arguments, in place of one of its name.
func (w *world) calls(plugin string) []call {
	login := map[string]any{"username": "user", "password": "word"}
	return map[string][]call{
		"config": {
			{terms: "'NO_SUCH'"}, {terms: "'DEFAULT_FORKS'"},
			{"'become_exe'", map[string]any{"plugin_type": "become", "plugin_name": "sudo"}},
		},
		"csvfile":     {{terms: "'key'"}, {terms: "'none'"}},
		"env":         {{terms: "'UNSET'"}},
		"file":        {{terms: "'spaced'"}},
		"first_found": {{terms: "'none'"}, {"", map[string]any{"files": []any{"spaced"}}}},
		"ini":         {{terms: "'key'"}, {terms: "'key2'"}, {terms: "'k.y'"}, {"'bare'", map[string]any{"file": "flags.ini"}}},
		"password":    {{"'/dev/null'", map[string]any{"seed": "fixed"}}, {"'hashed'", map[string]any{"encrypt": "bcrypt"}}},
		"sequence":    {{terms: "'end=3'"}, {terms: "'start=1'"}},
		"subelements": {{terms: "[{}], 'items'"}},
		"template":    {{terms: "'page.j2'"}, {terms: "'closed.j2'"}, {terms: "'list.j2'"}},
		"vars":        {{terms: "'unset'"}},
		"url": {
			{"'" + w.http + "/moved'", map[string]any{"headers": map[string]any{"X-Token": "1"}}},
			{"'" + w.http + "'", login},
			{"'" + w.http + "'", map[string]any{"username": "user", "password": "word", "force_basic_auth": true}},
			{terms: "'" + w.https + "'"},
		},
	}[plugin]
}

type call struct {
	terms     string
	arguments map[string]any
}

func (w *world) lookup(o *option, values given) (string, error) {
	if o.name == "use_proxy" {
		w.t.Setenv("http_proxy", w.http)
		defer os.Unsetenv("http_proxy")
	}
	if o.name == "jinja2_native" { // the option needs the setting
		w.t.Setenv("ANSIBLE_JINJA2_NATIVE", "true")
		defer os.Unsetenv("ANSIBLE_JINJA2_NATIVE")
	}
	w.write("hashed", "word salt=abcdefghijklmnopqrstuu\n") // the lookup adds to it
	var tasks []map[string]any
	for _, c := range w.calls(o.plugin) {
		arguments := map[string]any{}
		maps.Copy(arguments, c.arguments)
		maps.Copy(arguments, values.in(inCall))
		terms := c.terms
		if terms != "" {
			terms += ", "
		}
		expression := fmt.Sprintf("{{ query('%s', %s**arguments) | to_json }}", o.plugin, terms)
		tasks = append(tasks, map[string]any{"debug": map[string]any{"msg": expression}, "vars": map[string]any{"arguments": arguments}})
	}
	return w.play(values, tasks...)
}

func (w *world) inventory(s *settings.Settings, o *option, values given) (string, error) {
	config := map[string]map[string]any{
		"constructed": {"keyed_groups": []any{map[string]any{"key": "zone"}, map[string]any{"key": "extra"}}},
		"generator":   {"hosts": map[string]any{"name": "{{ layer }}"}, "layers": map[string]any{"layer": []any{"one"}}},
	}[o.plugin]
	if config == nil {
		return w.fields(s), nil
	}
	config["plugin"] = o.plugin
	maps.Copy(config, values.in(inCall))
	w.write("plugin.yml", toJSON(config))
	return w.run("inventory", "-i", "hosts", "-i", "plugin.yml", "-e", "extra=1", "--list")
}
