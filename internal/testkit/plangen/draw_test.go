//go:build e2e

package plangen

import (
	"archive/tar"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"goplay/internal/sdk/module"
	"goplay/internal/testkit/modgen"
	"goplay/modules"
	"goplay/modules/actions"
)

// The planted secrets. No output of a plan may hold one, and a saved plan may not hold extraWord either.
const (
	vaultWord   = "word-from-the-vault"
	envWord     = "word-from-the-environment"
	privateWord = "word-in-a-private-file"
	extraWord   = "word-from-the-command-line"
)

const (
	play = modgen.PlayFolder
	work = modgen.WorkFolder
	// out is outside every snapshot.
	out = "/run/out"
)

// probe prints the state that is in no file.
const probe = `
dpkg-query -W -f 'package ${Package} ${Version} ${db:Status-Abbrev}\n' | grep -E ' .i $' | cut -d' ' -f1-3
iptables -S | sed 's/^/setting /'; hostname | sed 's/^/setting /'
sysctl net.ipv4.ip_default_ttl net.ipv4.ip_local_port_range net.ipv4.ip_forward | sed 's/^/setting /'
grep ` + work + ` /proc/mounts | sed 's/^/setting /'
getfacl -R -s -p ` + work + ` | grep -E '^(default|mask|user:[^:]|group:[^:])' | cat -n | sed 's/^/acl /'
`

const reset = `mkdir -p -m 777 ` + out + `; iptables -F; iptables -X; iptables -P FORWARD ACCEPT; hostname h1
sysctl -q -w net.ipv4.ip_default_ttl=64 net.ipv4.ip_local_port_range='32768 60999' net.ipv4.ip_forward=0`

type object = map[string]any

// drawing is a playbook in the making, with the state that it starts from.
type drawing struct {
	modgen.Call
	random *rand.Rand
	tasks  []object
}

func (d *drawing) pick(choices ...any) any { return choices[d.random.IntN(len(choices))] }
func (d *drawing) chance(percent int) bool { return d.random.IntN(100) < percent }

// draw gives every twelfth seed to services, which need the host's own systemd.
func draw(seed uint64, vaultFile []byte) (*drawing, error) {
	d := &drawing{Call: modgen.Call{User: "root", Probe: probe, Setup: []string{reset}}, random: rand.New(rand.NewPCG(seed, 0))}
	if seed%12 == 11 {
		d.drawServices()
	} else {
		d.drawSandboxed()
	}
	for i, task := range d.tasks {
		task["name"] = fmt.Sprint("task ", i)
	}
	handler := object{"name": "note", "copy": object{"dest": work + "/notified", "content": "yes"}}
	book, err := json.MarshalIndent([]object{{
		"hosts": "all", "gather_facts": false, "ignore_errors": true, "vars_files": []string{"vault.yml"},
		"tasks": d.tasks, "handlers": []object{handler},
	}}, "", " ")
	d.addFile(play+"/plan.yml", string(book), 0o644)
	d.addFile(play+"/vault.yml", string(vaultFile), 0o644)
	d.addFile(play+"/password", "password", 0o644)
	return d, err
}

func (d *drawing) addFile(name, content string, mode int64) {
	d.Files = append(d.Files, modgen.File{Path: name, Kind: tar.TypeReg, Content: []byte(content), Mode: mode, Owner: d.User})
}

func (d *drawing) drawSandboxed() {
	if d.chance(12) {
		d.User = "app"
	}
	d.addFile(work+"/private", "key="+privateWord+"\nother=1\n", 0o600)
	d.addFile(work+"/public", "key="+vaultWord+"\nother=1\n", 0o644)
	// Tasks of one module meet each other's changes.
	favourite := d.pickModule()
	for range 2 + d.random.IntN(5) {
		name := favourite
		if d.chance(55) {
			name = d.pickModule()
		}
		d.add(d.drawTask(name))
	}
}

// drawnElsewhere are modgen's modules that a plan doesn't know, or that need systemd.
var drawnElsewhere = []string{"archive", "fetch", "tempfile", "uri", "wait_for", "service", "systemd"}

// slowModules start programs that take a second, and so are drawn less often.
var slowModules = []string{"firewalld", "ufw", "locale_gen", "setup"}

func (d *drawing) pickModule() string {
	names := slices.DeleteFunc(modgen.Modules(), func(name string) bool { return slices.Contains(drawnElsewhere, name) })
	names = append(names, slices.Sorted(maps.Keys(ownRecipes))...)
	names = append(names, "file", "file", "copy", "copy", "secret", "secret", "secret")
	name := names[d.random.IntN(len(names))]
	if slices.Contains(slowModules, name) && d.chance(70) {
		return d.pickModule()
	}
	return name
}

func (d *drawing) drawTask(name string) object {
	if recipe := ownRecipes[name]; recipe != nil {
		return recipe(d)
	}
	var spec *module.Spec
	if action := actions.Find(name); action != nil {
		spec = &action.Spec
	} else {
		spec = &modules.Find(name).Spec
	}
	call := modgen.Draw(name, spec, d.random.Uint64())
	for _, file := range call.Files {
		if d.fits(file) {
			d.Files = append(d.Files, file)
		}
	}
	d.setUp(strings.Join(call.Setup, "\n"))
	return object{name: call.Args}
}

// setUp adds commands that may fail, since another task's state may be in their way.
func (d *drawing) setUp(commands string) { d.Setup = append(d.Setup, "(\n:\n"+commands+"\n) || true") }

// fits reports whether a file can be made beside those of earlier tasks.
func (d *drawing) fits(file modgen.File) bool {
	hasTarget := file.Kind != tar.TypeLink
	for _, earlier := range d.Files {
		if earlier.Path == file.Path || strings.HasPrefix(earlier.Path, file.Path+"/") ||
			earlier.Kind != tar.TypeDir && strings.HasPrefix(file.Path, earlier.Path+"/") {
			return false
		}
		hasTarget = hasTarget || earlier.Kind == tar.TypeReg && earlier.Path == string(file.Content)
	}
	return hasTarget
}

// add ties some tasks to those before them.
func (d *drawing) add(task object) {
	task["register"] = fmt.Sprint("r", len(d.tasks))
	if len(d.tasks) > 0 && d.chance(20) {
		task["when"] = fmt.Sprint("r", d.random.IntN(len(d.tasks)), d.pick(" is changed", " is not changed", " is not failed"))
	}
	if !d.Live && d.chance(15) {
		task["notify"] = "note"
	}
	d.tasks = append(d.tasks, task)
}

func (d *drawing) drawServices() {
	const unit = "[Unit]\nStartLimitIntervalSec=0\n[Service]\nExecStart=/bin/sleep infinity\nExecReload=/bin/true\n[Install]\nWantedBy=multi-user.target\n"
	d.Live = true
	d.Setup = []string{reset, "systemctl stop 'drawn-*'; find /etc/systemd -name 'drawn-*' -delete"}
	d.Probe = ""
	for _, name := range []string{"drawn-a", "drawn-b"} {
		d.addFile("/usr/lib/systemd/system/"+name+".service", unit, 0o644)
		d.setUp(fmt.Sprintf("systemctl daemon-reload; %s %s; %s %[2]s", d.pick("true", "systemctl start"), name, d.pick("true", "systemctl enable", "true", "systemctl mask")))
		d.Probe += fmt.Sprintf("echo service %s $(systemctl show --value -p ActiveState -p UnitFileState -p MainPID %[1]s)\n", name)
	}
	for range 2 + d.random.IntN(4) {
		name := d.pick("service", "systemd").(string)
		args := object{"name": d.pick("drawn-a", "drawn-a.service", "drawn-b")}
		if d.chance(75) {
			args["state"] = d.pick("started", "stopped", "restarted", "reloaded")
		}
		if d.chance(40) {
			args["enabled"] = d.pick(true, false)
		}
		if name == "systemd" && d.chance(25) {
			args["masked"] = d.pick(true, false)
		}
		d.add(object{name: args})
	}
}
