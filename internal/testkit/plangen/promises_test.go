//go:build e2e

package plangen

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"syscall"

	"goplay/internal/testkit/modgen"
)

// faults lists the promises that the round has broken.
func (r *round) faults() (faults []string) {
	if touched := differing(r.before, r.afterPlan); len(touched) > 0 {
		faults = append(faults, fmt.Sprint("the plan changed ", touched))
	}
	for _, word := range []string{vaultWord, envWord, privateWord} {
		if strings.Contains(r.shown+r.saved, word) {
			faults = append(faults, "the plan shows "+word)
		}
	}
	if strings.Contains(r.saved, extraWord) {
		faults = append(faults, "the saved plan holds a value of -e")
	}
	if r.plan.Tasks == nil {
		return faults
	}
	if r.runCode == 12 || len(r.run) == 0 && r.planCode == 0 {
		return append(faults, "the run didn't start")
	}
	faults = append(faults, r.wrongStatuses()...)
	changed := slices.DeleteFunc(differing(r.before, r.afterRun), r.isNoChange)
	if r.planCode == 0 && len(changed) > 0 {
		faults = append(faults, fmt.Sprint("the exit code was 0, but the run changed ", changed))
	}
	if r.isExact() {
		if unstated := slices.DeleteFunc(changed, r.isStated); len(unstated) > 0 {
			faults = append(faults, fmt.Sprint("the plan didn't state ", unstated))
		}
		for _, c := range r.plan.Changes {
			if c.Caveat == "" && !r.happened(c) {
				faults = append(faults, fmt.Sprintf("the run didn't %s %s %s as stated", c.Action, c.Kind, c.Name))
			}
		}
	}
	return faults
}

// differing lists the paths that differ between two snapshots, and the lines of the probe.
func differing(a, b modgen.Snapshot) (names []string) {
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(a.Files)), maps.Keys(b.Files)) {
		old, wasListed := a.Files[name]
		now, isListed := b.Files[name]
		old.Links, now.Links = 0, 0 // that changes with another name
		if old != now || wasListed != isListed {
			names = append(names, name)
		}
	}
	old, now := strings.Split(a.Probe, "\n"), strings.Split(b.Probe, "\n")
	for _, line := range slices.Concat(old, now) {
		if slices.Contains(old, line) != slices.Contains(now, line) {
			names = append(names, line)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func isOpen(o outcome) bool { return o.Status == "would run" || o.Status == "undecided" }

func (r *round) moduleOf(name string) (modules []string) {
	for _, task := range r.tasks {
		if task["name"] == name {
			return slices.Collect(maps.Keys(task))
		}
	}
	return nil
}

// simulated are the modules whose every failure a plan foresees. It takes other programs to accept what they are given.
var simulated = []string{"file", "copy", "template", "lineinfile", "blockinfile", "replace", "ini_file", "assemble", "stat", "slurp", "find", "assert"}

func (r *round) isRejected(name string) bool {
	text, _ := json.Marshal(r.tasks)
	trusts := strings.Contains(string(text), `"validate"`) || !slices.ContainsFunc(r.moduleOf(name), func(key string) bool { return slices.Contains(simulated, key) })
	return r.run[name].Failed && trusts
}

// exactTasks counts those before the first that did what the plan couldn't know: an open one, or one that a program rejected.
func (r *round) exactTasks() int {
	for i, task := range r.plan.Tasks {
		planned, actual := task.Hosts["localhost"], r.run[task.Name]
		if isOpen(planned) && !actual.Skipped || planned.Status != "failure ignored" && r.isRejected(task.Name) && !r.isRefused(task.Name) {
			return i
		}
	}
	return len(r.plan.Tasks)
}

func (r *round) isExact() bool { return r.exactTasks() == len(r.plan.Tasks) }

func (r *round) isRefused(name string) bool {
	return strings.Contains(fmt.Sprint(r.run[name].Msg), "stopped before it acted")
}

// wrongStatuses compares each decided task with the run. After an open task, only one that lists an assumption may differ.
func (r *round) wrongStatuses() (faults []string) {
	exact, unplanned := r.exactTasks(), maps.Clone(r.run)
	rejected := exact < len(r.plan.Tasks) && !isOpen(r.plan.Tasks[exact].Hosts["localhost"])
	for i, task := range r.plan.Tasks {
		planned, actual := task.Hosts["localhost"], r.run[task.Name]
		delete(unplanned, task.Name)
		if isOpen(planned) || i >= exact && (rejected || planned.Assumes != "" || r.isRejected(task.Name) && !r.isRefused(task.Name)) {
			continue
		}
		status := "ok"
		switch {
		case actual.Failed:
			status = "failure ignored"
		case actual.Skipped:
			status = "skipped"
		case actual.Changed:
			status = "changed"
		}
		// A refresh of the index or a package's mark is a change only to the one or to the other.
		ofPackages := slices.Contains(r.moduleOf(task.Name), "apt") && planned.Status == "ok" && status == "changed"
		doesLess := planned.Status == "changed" && (status == "ok" || status == "skipped") && i >= exact
		if status != planned.Status && !ofPackages && !doesLess {
			faults = append(faults, fmt.Sprintf("%s was planned as %s, but was %s: %v", task.Name, planned.Status, status, actual.Msg))
		}
	}
	for name := range unplanned {
		if r.isExact() && r.plan.Tasks[len(r.plan.Tasks)-1].Hosts["localhost"].Status != "failed" {
			faults = append(faults, name+" is missing from the plan")
		}
	}
	return faults
}

func isUnder(name string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(name+"/", strings.TrimSuffix(folder, "/")+"/") })
}

// isNoChange covers what docs/plan.md doesn't count: package indexes, caches and logs, and what a git fetch brings.
func (r *round) isNoChange(name string) bool {
	return isUnder(name, "/var/lib/apt/lists", "/var/cache/apt", "/var/log") || strings.Contains(name, ".git/")
}

func (r *round) isStated(name string) bool {
	if isAccountFile(name) && strings.HasSuffix(name, "-") || name == "/etc/.pwd.lock" { // any run of an account tool writes these
		return true
	}
	return slices.ContainsFunc(r.plan.Undone, func(c change) bool { return covers(c, name) }) ||
		slices.ContainsFunc(r.plan.Changes, func(c change) bool { return covers(c, name) })
}

func isAccountFile(name string) bool {
	return slices.Contains([]string{"passwd", "group", "shadow", "gshadow", "subuid", "subgid", ".pwd.lock"}, strings.TrimSuffix(strings.TrimPrefix(name, "/etc/"), "-"))
}

func covers(c change, name string) bool {
	if c.Backup && (strings.HasSuffix(name, "~") || strings.HasPrefix(name, "/tmp/crontab")) {
		return true
	}
	if strings.HasPrefix(name, "acl ") { // a list changes with a file's mode, and goes with the file
		return true
	}
	switch c.Kind {
	case "file", "folder", "link", "path":
		return c.Name == name || c.Action == "remove" && isUnder(name, c.Name)
	case "user", "group":
		return isAccountFile(name) || name == "/var/mail/"+c.Name
	case "package":
		return strings.HasPrefix(name, "package "+c.Name+" ") || isUnder(name, "/usr", "/var/lib/dpkg", "/var/lib/apt", "/var/cache")
	case "service":
		return strings.HasPrefix(name, "service "+c.Name+" ")
	}
	// A setting's tool may make the folders above its files, and keep an old copy beside them.
	return strings.HasPrefix(name, "setting ") || slices.ContainsFunc(c.Files, func(file string) bool {
		return strings.HasPrefix(name, file) || isUnder(file, name)
	})
}

// read gives a file of the sandbox as the run left it.
func (r *round) read(name string) string {
	content, _ := os.ReadFile(r.box.Host.Path(r.box.Root() + name)) // a missing one has no lines
	return "\n" + string(content)
}

func (r *round) happened(c change) bool {
	probed := "\n" + r.afterRun.Probe
	switch c.Kind {
	case "file", "folder", "link":
		return r.isAsStated(c)
	case "user", "group":
		database := r.read(map[string]string{"user": "/etc/passwd", "group": "/etc/group"}[c.Kind])
		if c.Action == "remove" {
			return !strings.Contains(database, "\n"+c.Name+":")
		}
		if c.After.Entry == "" || strings.Contains(c.After.Entry, "********") {
			return strings.Contains(database, "\n"+c.Name+":")
		}
		return strings.Contains(database, "\n"+c.After.Entry+"\n")
	case "package":
		return strings.Contains(probed, "\npackage "+c.Name+" "+c.After.Version) == (c.Action != "remove")
	case "service":
		return c.Action == "reload" || r.before.Probe != r.afterRun.Probe || len(r.plan.Changes) > 1
	}
	// Some settings are made afresh each time: a flushed chain, a remount, a source list where apt doesn't look.
	isElsewhere := func(file string) bool { return !strings.HasPrefix(file, "/etc/apt/") }
	afresh := c.After.Value == "" || c.Kind == "mount" || c.Kind == "apt_repository" && slices.ContainsFunc(c.Files, isElsewhere)
	return afresh || slices.ContainsFunc(differing(r.before, r.afterRun), func(name string) bool { return covers(c, name) })
}

func (r *round) isAsStated(c change) bool {
	path := r.box.Host.Path(r.box.Root() + c.Name)
	info, err := os.Lstat(path)
	if c.Action == "remove" {
		return err != nil || slices.ContainsFunc(r.plan.Changes, func(other change) bool { return other.Name == c.Name && other.Action == "create" })
	}
	if err != nil {
		return false
	}
	status := info.Sys().(*syscall.Stat_t)
	owns := func(database, name string, id uint32) bool {
		return name == fmt.Sprint(id) || strings.Contains(r.read(database), fmt.Sprintf("\n%s:x:%d:", name, id))
	}
	actual := facts{Type: "file", Mode: fmt.Sprintf("%04o", status.Mode&0o7777), Owner: c.After.Owner, Group: c.After.Group}
	switch {
	case info.IsDir():
		actual.Type = "folder"
	case info.Mode()&fs.ModeSymlink != 0:
		actual.Type, actual.Mode = "link", ""
		actual.Target, _ = os.Readlink(path) // then it differs
	case c.After.SHA256 != "":
		actual.SHA256 = fmt.Sprintf("%x", sha256.Sum256([]byte(r.read(c.Name)[1:])))
	}
	return actual == c.After && owns("/etc/passwd", c.After.Owner, status.Uid) && owns("/etc/group", c.After.Group, status.Gid)
}

// count adds the round to the figures that the test logs.
func (r *round) count(counts map[string]int) {
	counts["plans"]++
	counts[fmt.Sprint("plans with exit code ", r.planCode)]++
	if r.applied {
		counts["plans applied"]++
	}
	if r.plan.Tasks != nil && r.isExact() {
		counts["plans compared change by change"]++
		counts["changes compared"] += len(r.plan.Changes)
	}
	for _, task := range r.plan.Tasks {
		planned := task.Hosts["localhost"]
		counts["tasks "+planned.Status]++
		if r.isRefused(task.Name) {
			counts["tasks that apply refused"]++
		} else if !isOpen(planned) && planned.Status != "failure ignored" && r.isRejected(task.Name) {
			counts["tasks that a program rejected"]++
		}
	}
}
