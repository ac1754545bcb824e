package agent

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// login notices when a process started now would differ from this one. Ansible logs in and escalates afresh for each
// task, so that new groups, limits, variables and sudo rules apply to the next task.
type login struct {
	mu sync.Mutex
	// stale stays true once it is.
	stale    bool
	files    map[string]stamp
	accounts [2]stamp
	identity string
}

const (
	passwdFile = "/etc/passwd"
	groupFile  = "/etc/group"
)

// stamp is zero for a missing file.
type stamp struct {
	inode   uint64
	size    int64
	changed unix.Timespec
}

func stampOf(path string) stamp {
	var info unix.Stat_t
	if unix.Stat(path, &info) != nil {
		return stamp{}
	}
	return stamp{info.Ino, info.Size, info.Ctim}
}

// loginFiles lists what a login reads, and what Go's runtime reads only once (the time zone and the CA roots).
func loginFiles() []string {
	files := []string{
		"/etc/environment", "/etc/default/locale", "/etc/locale.conf", "/etc/login.defs", "/etc/nsswitch.conf",
		"/etc/security/limits.conf", "/etc/security/pam_env.conf", "/etc/sudoers", "/etc/doas.conf",
		"/etc/pam.d", "/etc/profile", "/etc/profile.d", "/etc/bash.bashrc", "/etc/bashrc",
		"/etc/localtime", "/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
	}
	for _, folder := range []string{"/etc/security/limits.d", "/etc/sudoers.d"} {
		inside, _ := filepath.Glob(folder + "/*") // fails only on a bad pattern
		files = append(append(files, folder), inside...)
	}
	for _, name := range []string{".bashrc", ".profile", ".bash_profile", ".zshenv", ".pam_environment"} {
		files = append(files, filepath.Join(os.Getenv("HOME"), name))
	}
	return files
}

func watchLogin() *login {
	l := &login{files: map[string]stamp{}, accounts: accountStamps(), identity: ownAccount()}
	for _, path := range loginFiles() {
		l.files[path] = stampOf(path)
	}
	return l
}

func accountStamps() [2]stamp { return [2]stamp{stampOf(passwdFile), stampOf(groupFile)} }

func (l *login) changed() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	for path, known := range l.files {
		l.stale = l.stale || stampOf(path) != known
	}
	// Playbooks add other people's accounts all the time, and that is no reason to start again.
	if now := accountStamps(); now != l.accounts {
		l.accounts = now
		l.stale = l.stale || ownAccount() != l.identity
	}
	return l.stale
}

// ownAccount describes this user's entry and the ids of its groups.
func ownAccount() string {
	name, description := os.Getenv("LOGNAME"), ""
	for _, fields := range records(passwdFile) {
		if len(fields) > 2 && fields[2] == strconv.Itoa(os.Getuid()) {
			name, description = fields[0], strings.Join(fields, ":")
			break
		}
	}
	for _, fields := range records(groupFile) {
		if len(fields) > 3 && name != "" && slices.Contains(strings.Split(fields[3], ","), name) {
			description += " " + fields[2]
		}
	}
	return description
}

func records(path string) (all [][]string) {
	content, _ := os.ReadFile(path) // a missing file has no records
	for line := range strings.Lines(string(content)) {
		all = append(all, strings.Split(strings.TrimSpace(line), ":"))
	}
	return all
}
