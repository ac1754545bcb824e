//go:build e2e

package cases

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// snapshot prints a line for each file and account: its key, its owners' numbers, and what a plan says of it.
// A user's line ends with the password's hash, which a plan doesn't show.
const snapshot = `find /srv/p /home -mindepth 1 \( -type l -printf "%p\t%U:%G\tlink  %u %g %l \n" -o -type d -printf "%p\t%U:%G\tfolder %04m %u %g  \n" -o ` +
	`-type f -printf "%p\t%U:%G\tfile %04m %u %g  " -exec sh -c "sha256sum <\$0 | cut -c-64" {} \; \) | sort; ` +
	`awk -F: "NR == FNR {hash[\$1] = \$2; next} {print \"user \" \$1 \"\t\t\" \$0 \"\t\" hash[\$1]}" /etc/shadow /etc/passwd; ` +
	`sed -E "s/^([^:]*).*/group \1\t\t&/" /etc/group`

// TestHostsPlanEqualsRun plans and then runs generated playbooks on one host, so that each starts from what the last left.
// GOPLAY_TEST_SEEDS sets how many.
func TestHostsPlanEqualsRun(t *testing.T) {
	seeds, err := strconv.Atoi(os.Getenv("GOPLAY_TEST_SEEDS"))
	if err != nil {
		seeds = 8
	}
	var script, files strings.Builder
	script.WriteString("[ansible] skip\nhost h1\non h1 mkdir /srv/p\nenv ANSIBLE_STDOUT_CALLBACK=json\n")
	for seed := range seeds {
		fmt.Fprintf(&script, "# seed %d\non h1 sh -c '%s'\ncp stdout before\nexec goplay plan -i hosts.ini --show-secrets --json %[1]d.yml\ncp stdout plan\n"+
			"on h1 sh -c '%[2]s'\ncmp stdout before\nexec goplay run -i hosts.ini %[1]d.yml\ncp stdout run\non h1 sh -c '%[2]s'\nagrees\n", seed, snapshot)
		fmt.Fprintf(&files, "-- %d.yml --\n- hosts: all\n  gather_facts: false\n  ignore_errors: true\n  tasks:\n", seed)
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		for range 40 {
			task := generateTask(random)
			fmt.Fprintf(&files, "    - name: %q\n      %s\n", task, task)
		}
	}
	path := filepath.Join(t.TempDir(), "generated.txtar")
	if err := os.WriteFile(path, []byte(script.String()+files.String()+"-- t.j2 --\nkey=1\nhost={{ inventory_hostname }}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	params := hostParams()
	params.Files, params.Cmds["agrees"] = []string{path}, planAgrees
	testscript.Run(t, params)
}

func generateTask(random *rand.Rand) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	folder := "/srv/p" + pick("", "", "/a", "/a", "/a/b", "/l")
	file := folder + pick("/x", "/y")
	user, group := pick("ann", "bob", "cy"), pick("dev", "ops")
	owned := pick("", "", "", ", owner: "+user, ", group: "+group)
	mode := pick("", "", ", mode: '0600'", ", mode: '2775'", ", mode: 'u+x,o-r'", ", mode: '4755'")
	return pick(
		"file: {state: directory, path: /srv/p"+pick("/a", "/a/b")+owned+mode+"}",
		"file: {state: directory, path: /srv/p/a, recurse: true"+owned+mode+"}",
		"file: {state: absent, path: "+pick(file, file, "/srv/p/a", "/srv/p/a/b", "/srv/p/l")+"}",
		"file: {state: link, force: true, "+pick("path: /srv/p/l, src: a", "path: /srv/p/l, src: /srv/p/a/b", "path: /srv/p/y, src: a/x")+"}",
		"file: {path: "+file+owned+mode+"}",
		"file: {state: touch, modification_time: preserve, access_time: preserve, path: "+file+mode+"}",
		"copy: {content: "+pick("one", `"key=2\n"`)+", dest: "+file+owned+mode+pick("", ", force: false", ", follow: true")+"}",
		"copy: {remote_src: true, src: /srv/p/x, dest: "+file+mode+"}",
		"template: {src: t.j2, dest: "+file+owned+mode+"}",
		"lineinfile: {regexp: ^key=, path: "+file+pick(", line: key=3", ", line: key=4, create: true", ", state: absent")+mode+"}",
		"blockinfile: {block: "+pick("b1", "b2")+", create: true, path: "+file+"}",
		"replace: {regexp: key, replace: lock, path: "+file+"}",
		"group: {name: "+group+pick("", "", ", system: true", ", gid: 3000", ", gid: 3000, non_unique: true", ", state: absent")+"}",
		"user: {name: "+user+pick("", ", create_home: false", ", system: true", ", shell: /bin/bash", ", comment: Some One")+"}",
		"user: {name: "+user+pick(", groups: "+group, ", append: true, groups: "+group, ", groups: ''", ", state: absent, remove: true")+"}",
		"user: {name: "+user+pick(", password: '*'", ", password: '*', password_lock: true", ", password_lock: true", ", password_lock: false")+"}",
		"user: {name: "+pick("dee", "eve")+pick(", uid: 3100, create_home: false", ", uid: 3100, create_home: false, non_unique: true", ", state: absent")+"}",
	)
}

type plannedFacts struct{ Type, Mode, Owner, Group, Target, SHA256, Entry string }

type planned struct {
	Changes []struct {
		Kind, Name, Action string
		After              plannedFacts
	}
	Tasks []struct {
		Name  string
		Hosts map[string]struct{ Status, Reason string }
	}
}

// planAgrees compares the file `plan` with what changed from the file `before` to the last snapshot, and with `run`.
func planAgrees(ts *testscript.TestScript, _ bool, _ []string) {
	var plan planned
	var run struct {
		Plays []struct {
			Tasks []struct {
				Hosts map[string]struct{ Changed, Failed bool }
			}
		}
	}
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("plan")), &plan))
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("run")), &run))
	for i, task := range run.Plays[0].Tasks {
		want := "ok"
		if result := task.Hosts["h1"]; result.Failed {
			want = "failure ignored"
		} else if result.Changed {
			want = "changed"
		}
		if got := plan.Tasks[i].Hosts["h1"]; got.Status != want {
			ts.Fatalf("task %d, %s: planned %v, but the run gave %s", i, plan.Tasks[i].Name, got, want)
		}
	}
	stated := map[string]string{}
	before := netChange("", ts.ReadFile("before"))
	for _, c := range plan.Changes {
		switch f := c.After; {
		case c.Kind == "user" && c.Action == "change" && f.Entry == "": // only the password changes
			stated["user "+c.Name] = before["user "+c.Name]
		case c.Kind == "user" || c.Kind == "group":
			stated[c.Kind+" "+c.Name] = f.Entry
		case c.Action != "touch":
			stated[c.Name] = strings.TrimSpace(strings.Join([]string{f.Type, f.Mode, f.Owner, f.Group, f.Target, f.SHA256}, " "))
		}
	}
	actual := netChange(ts.ReadFile("before"), ts.ReadFile("stdout"))
	// A removed folder stands for all that it held, and what is made in its place is new even if it is the same.
	after := netChange("", ts.ReadFile("stdout"))
	for _, c := range plan.Changes {
		for path := range before {
			if c.Kind != "folder" || c.Action != "remove" || !strings.HasPrefix(path+"/", c.Name+"/") {
				continue
			}
			actual[path] = after[path]
			if _, madeAnew := stated[path]; !madeAnew {
				stated[path] = ""
			}
		}
	}
	for _, key := range slices.Concat(slices.Sorted(maps.Keys(stated)), slices.Sorted(maps.Keys(actual))) {
		got, isStated := stated[key]
		if want, changed := actual[key]; got != want || isStated != changed {
			ts.Fatalf("%s: planned %q (%t), but the run left %q (%t)", key, got, isStated, want, changed)
		}
	}
	ts.Logf("%d changes agree", len(actual))
}

// netChange describes what differs between two snapshots, with "" for what is gone.
func netChange(before, after string) map[string]string {
	type entry struct{ identity, description string }
	index := func(text string) map[string]entry {
		entries := map[string]entry{}
		for line := range strings.Lines(text) {
			fields := strings.Split(strings.TrimSpace(line), "\t")
			words := strings.Split(fields[2], " ")
			if fields[1] != "" { // a file doesn't change when its owner's number gains or loses a name
				words = slices.Delete(words, 2, 4)
			}
			entries[fields[0]] = entry{fields[1] + strings.Join(slices.Concat(words, fields[3:]), " "), fields[2]}
		}
		return entries
	}
	old, now, changed := index(before), index(after), map[string]string{}
	for _, key := range slices.Concat(slices.Collect(maps.Keys(old)), slices.Collect(maps.Keys(now))) {
		if old[key].identity != now[key].identity {
			changed[key] = now[key].description
		}
	}
	return changed
}
