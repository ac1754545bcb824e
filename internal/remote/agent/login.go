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

// login notices when a process started now would differ from this one. The controller starts a new agent after a task
// that reports a change, so this is for the changes that nobody reports: those of a job in the background, or of
// another program.
type login struct {
	// homes are those of this user and of the one who ran sudo.
	homes []string

	mu sync.Mutex
	// stale stays true once it is.
	stale bool
	files map[string]stamp
	// folders may gain and lose entries, but must not be replaced.
	folders  map[string]fileID
	accounts [2]stamp
	identity string
}

const (
	passwdFile = "/etc/passwd"
	groupFile  = "/etc/group"
)

type fileID struct{ device, inode uint64 }

// stamp is zero for a missing file.
type stamp struct {
	fileID
	size    int64
	changed unix.Timespec
}

func stampOf(path string) stamp {
	var info unix.Stat_t
	if unix.Stat(path, &info) != nil {
		return stamp{}
	}
	id := fileID{uint64(info.Dev), info.Ino} //nolint:unconvert // narrower on some systems
	return stamp{id, info.Size, info.Ctim}
}

// loginFiles lists what a login usually reads, and what Go's runtime reads only once (the time zone and the CA roots).
func loginFiles(homes []string) []string {
	files := []string{
		"/etc/environment", "/etc/default/locale", "/etc/locale.conf", "/etc/login.defs", "/etc/nsswitch.conf",
		"/etc/security/limits.conf", "/etc/security/pam_env.conf", "/etc/sudoers", "/etc/doas.conf",
		"/etc/pam.d", "/etc/pam.d/sudo", "/etc/pam.d/su", "/etc/pam.d/common-session", "/etc/pam.d/common-session-noninteractive",
		"/etc/pam.d/system-auth", "/etc/profile", "/etc/profile.d", "/etc/bash.bashrc", "/etc/bashrc",
		"/etc/localtime", "/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
	}
	for _, folder := range []string{"/etc/security/limits.d", "/etc/sudoers.d"} {
		inside, _ := filepath.Glob(folder + "/*") // fails only on a bad pattern
		files = append(files, folder)
		files = append(files, inside...)
	}
	files = append(files, filesNamedIn(files)...)
	for _, home := range homes {
		for _, name := range []string{".bashrc", ".zshenv", ".pam_environment", ".ssh/environment"} {
			files = append(files, filepath.Join(home, name))
		}
	}
	return files
}

// filesNamedIn lists the paths that sudo's and PAM's files hold, such as `env_file=/opt/variables` and `@include /opt/rules`.
func filesNamedIn(files []string) (named []string) {
	for _, path := range files {
		if !strings.HasPrefix(path, "/etc/sudoers") && !strings.HasPrefix(path, "/etc/pam.d/") {
			continue
		}
		content, _ := os.ReadFile(path) // a folder names nothing, and a file that is closed to this user can't be followed
		for line := range strings.Lines(string(content)) {
			words := strings.FieldsFunc(line, func(c rune) bool { return strings.ContainsRune("=,\" \t\r\n", c) })
			for i := 1; i < len(words); i++ {
				if filepath.IsAbs(words[i]) && slices.Contains(fileOptions, words[i-1]) {
					named = append(named, words[i])
				}
			}
		}
	}
	return named
}

var fileOptions = []string{
	"env_file", "restricted_env_file", "envfile", "conffile", "conf",
	"include", "@include", "#include", "@includedir", "#includedir",
}

func watchLogin() *login {
	l := &login{files: map[string]stamp{}, folders: map[string]fileID{}, accounts: accountStamps()}
	l.identity, l.homes = ownAccounts()
	for _, path := range loginFiles(l.homes) {
		l.files[path] = stampOf(path)
	}
	// The working folder was reached by one of these names, perhaps through a link.
	workingFolder, _ := os.Getwd() // one that is gone has no name to watch
	for _, path := range append([]string{workingFolder}, l.homes...) {
		l.folders[path] = stampOf(path).fileID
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
	for path, known := range l.folders {
		l.stale = l.stale || stampOf(path).fileID != known
	}
	// Playbooks add other people's accounts all the time, and that is no reason to start again.
	if now := accountStamps(); now != l.accounts {
		l.accounts = now
		identity, _ := ownAccounts()
		l.stale = l.stale || identity != l.identity
	}
	return l.stale
}

// mayRead reports whether the path is in the system's configuration, or in a dot file or folder of one of the homes.
func (l *login) mayRead(path string) bool {
	path, err := filepath.Abs(path)
	if err != nil || strings.Contains(path+"/", "/etc/") {
		return true
	}
	return slices.ContainsFunc(l.homes, func(home string) bool { return strings.HasPrefix(path, filepath.Clean(home)+"/.") })
}

// ownAccounts describes the entries and groups of this user and of the one who ran sudo, and lists their homes.
func ownAccounts() (description string, homes []string) {
	ids := []string{strconv.Itoa(os.Getuid()), os.Getenv("SUDO_UID")}
	names := []string{os.Getenv("LOGNAME"), os.Getenv("SUDO_USER")}
	homes = []string{os.Getenv("HOME")}
	for _, fields := range records(passwdFile) {
		if len(fields) > 5 && fields[2] != "" && slices.Contains(ids, fields[2]) {
			names = append(names, fields[0])
			homes = append(homes, fields[5])
			description += strings.Join(fields, ":")
		}
	}
	for _, fields := range records(groupFile) {
		if len(fields) < 4 {
			continue
		}
		for member := range strings.SplitSeq(fields[3], ",") {
			if member != "" && slices.Contains(names, member) {
				description += " " + member + ":" + fields[2]
			}
		}
	}
	return description, slices.Compact(homes)
}

func records(path string) (all [][]string) {
	content, _ := os.ReadFile(path) // a missing file has no records
	for line := range strings.Lines(string(content)) {
		all = append(all, strings.Split(strings.TrimSpace(line), ":"))
	}
	return all
}
