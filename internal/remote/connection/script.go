package connection

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"goplay/internal/py/shlex"
	"goplay/internal/remote/agent"
	"goplay/internal/remote/agentbin"
)

// The shell scripts that start the agent. Each is one line, for csh's sake.

// The markers that the scripts print.
const (
	saysMissing = "missing" // followed by the system, the machine, and the paths of the decompressors that it has
	saysSend    = "send"
	saysNowhere = "nowhere"
)

const defaultRemoteTmp = "~/.ansible/tmp"

// foreignShells have a language of their own.
var foreignShells = []string{"csh", "tcsh", "fish"}

// running gives the line that has the role's shell run a POSIX script.
func (r *role) running(script string) string {
	program, _, _ := strings.Cut(r.shell, " ")
	if slices.Contains(foreignShells, path.Base(program)) {
		script = "exec " + defaultShell + " -c " + shlex.Quote(script)
	}
	return r.shell + " -c " + shlex.Quote(script)
}

// cacheFolders lists, as shell words, where the agent may be kept. The script checks the owner of each folder, and of
// the home. The temporary folders are sticky, so nobody can replace there what they don't own.
func (r *role) cacheFolders() string {
	folders := []string{`"/var/tmp/goplay-${u}"`, `"/tmp/goplay-${u}"`, `"/dev/shm/goplay-${u}"`}
	const home = `"${h}/.goplay"`
	moved := r.remoteTmp != defaultRemoteTmp && r.remoteTmp != ""
	if moved {
		folders = append(folders, expandingWord(r.remoteTmp)+`"/goplay-${u}"`)
	}
	if moved || r.become.unprivileged() { // a service's home is often its data folder
		return strings.Join(append(folders, home), " ")
	}
	return strings.Join(slices.Insert(folders, 0, home), " ")
}

// expandingWord quotes a path, but for its ~ and its $VARIABLES.
func expandingWord(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		path = "$HOME/" + rest
	}
	quoted := strings.ReplaceAll(path, "'", `'"'"'`)
	return "'" + os.Expand(quoted, func(name string) string {
		if strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789") != "" {
			return "$" + name
		}
		return `'"${` + name + `}"'`
	}) + "'"
}

func (l *launch) serveArguments() string {
	return fmt.Sprintf("%s %s %d", agent.ServeCommand, l.token, l.link.SilenceLimit.Milliseconds())
}

// startScript becomes the largest cached agent that will do, without starting any other process. If there is none, it
// describes the host and runs the lines that it is sent, passing over a request that was written ahead.
func (l *launch) startScript() string {
	steps := []string{l.announce(saysStarted)}
	if l.doubtsInput() {
		steps = append(steps, "read -r l || exit 1")
	}
	if l.terminal {
		steps = slices.Insert(steps, 0, rawMode)
	}
	if self, err := os.Executable(); err == nil && l.machine.destination.Local && !l.repairing {
		steps = append(steps, fmt.Sprintf("[ -x %[1]s ] && exec %[1]s %[2]s", shlex.Quote(self), l.serveArguments()))
	}
	steps = append(steps, `u=${USER:-$(id -u)}`, `h=/dev/null`, `[ -O "${HOME}" ] && h=${HOME}`, "set -- "+l.role.cacheFolders())
	var names []string
	for _, program := range slices.Backward(agentbin.Holding(l.needed)) {
		names = append(names, agent.CachedName(program.Hash, program.Size))
	}
	if !l.repairing && len(names) > 0 {
		steps = append(steps, `for d do for a in `+strings.Join(names, " ")+`; do `+
			`[ -O "${d}/${a}" ] && [ -O "${d}" ] && [ ! -h "${d}" ] && exec "${d}/${a}" `+l.serveArguments()+`; done; done`)
	}
	// BusyBox's xz, which has no -V, can't undo the filter for machine code.
	return strings.Join(append(steps,
		l.announce(saysMissing+` $(uname -sm) $(command -v gzip) $(xz -V </dev/null >/dev/null 2>&1 && command -v xz)`),
		`while read -r l; do case ${l} in `+l.token+`*) eval "${l#* }";; esac; done`), "; ")
}

// withoutDollars gives a script that does the same. `sudo -i` and `sudo -s` hand their command to the user's shell with
// every character escaped but the dollar sign, of which bash, tcsh and fish each make something else.
func withoutDollars(script string) string {
	var format strings.Builder
	for _, c := range []byte(script) {
		if strings.IndexByte("$%\\`'\"!\n", c) >= 0 {
			fmt.Fprintf(&format, `\%03o`, c)
		} else {
			format.WriteByte(c)
		}
	}
	return "eval \"`printf '" + format.String() + "'`\""
}

// rawMode makes a terminal pass every byte as it is.
const rawMode = "stty raw -echo -iexten"

// installScript takes the program from standard input into the first folder that is the user's own and can hold and
// run it. The name appears only once the content is whole. It appends, as ext4 writes a truncated file out at once, and
// the first task that syncs anything would wait for that. The trial script has a first line, because sudo's `intercept`
// kills a process whose exec fails.
func (l *launch) installScript(program *agentbin.Program, sentSize int, decompressor string) (string, error) {
	start := `mv -f "$f" "$a" && exec "$a" ` + l.serveArguments() + " "
	steps := l.announce(saysSend) + "; " + l.receiveScript(sentSize, decompressor) + " && " + start
	if l.link.Fast {
		steps += agent.JustInstalled
	} else {
		borrowing, err := borrowScript(program, start+agent.JustInstalled)
		if err != nil {
			return "", err
		}
		steps = borrowing + "; " + steps + agent.JustUploaded
	}
	return fmt.Sprintf(`trap 'rm -f "$f"; exit 1' HUP PIPE TERM; for d do f=$d/%[1]s$$; a=$d/%[2]s; `+
		`if (umask 077; mkdir -p "$d" && [ -O "$d" ] && [ ! -h "$d" ] && echo '#!/bin/sh' >"$f" && chmod 700 "$d" "$f" && "$f" && : >"$f") `+
		`</dev/null >/dev/null 2>&1; `+
		`then %[3]s; fi; rm -f "$f" 2>/dev/null; done; %[4]s`,
		agent.UploadPrefix, agent.CachedName(program.Hash, program.Size), steps, l.announce(saysNowhere)), nil
}

// borrowScript takes the program from what another user offers, and then runs start. It checks its own copy, $f, which
// that user can't change. zsh would end the script for a bare pattern that matches nothing.
func borrowScript(program *agentbin.Program, start string) (string, error) {
	checksum, err := program.Checksum()
	return fmt.Sprintf(`for s in $(ls %s*/%s 2>/dev/null); do [ -f "$s" ] || continue; head -c %d "$s" >>"$f" 2>/dev/null && `+
		`[ "$(sha256sum <"$f" 2>/dev/null)" = '%s  -' ] && %s; : >"$f"; done`,
		agent.SharedPrefix, agent.CachedName(program.Hash, program.Size), program.Size, checksum, start), err
}

// receiveScript appends the upload to $f. If that fails, it reads the rest, so that another folder can be tried.
func (l *launch) receiveScript(size int, decompressor string) string {
	const drained = `head -c %d | { %s || { cat >/dev/null; false; }; }`
	whole := fmt.Sprintf(`[ $(wc -c <"$f") = %d ]`, size)
	switch {
	case decompressor != "":
		return fmt.Sprintf(drained, size, decompressor+` -dc >>"$f"`)
	case l.repairing || l.terminal:
		return fmt.Sprintf(drained, size, `cat >>"$f" && `+whole)
	}
	// dd costs a third as much. It leaves an unknown rest unread when it fails, so the launch ends, and a repair follows.
	return fmt.Sprintf(`{ dd bs=32k iflag=fullblock,count_bytes count=%d >>"$f" 2>/dev/null && %s || { rm -f "$f"; exit 1; }; }`, size, whole)
}

// memoryScript runs the program from memory, on a host where no folder will do but where Ansible would work, because
// it has Python. sudo's `intercept` opens the path too, and would hang on one under /proc/self.
func (l *launch) memoryScript(gzippedSize int) string {
	python := fmt.Sprintf(`import ctypes,os,sys,zlib;f=ctypes.CDLL(None).memfd_create(b"goplay-agent",1);`+
		`os.write(f,zlib.decompress(getattr(sys.stdin,"buffer",sys.stdin).read(%d),31));`+
		`os.execv("/proc/%%d/fd/%%d"%%(os.getpid(),f),["goplay-agent"]+sys.argv[1:])`, gzippedSize)
	return fmt.Sprintf(`for p in python3 python /usr/libexec/platform-python; do command -v $p >/dev/null && %s && exec $p -E -c '%s' %s; done; %s`,
		l.announce(saysSend), python, l.serveArguments(), l.announce(saysNowhere))
}
