package pwd

import (
	"context"
	"os"
	"os/exec"
	"os/user"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A directory server that doesn't answer must not hang a run for ever.
const getentTimeout = 2 * time.Minute

// Lookup finds one of this machine's users by name or by number, or gives nil. A module asks its Host instead.
//
// It doesn't ask os/user on Linux, where a static program can't load NSS modules and passes off $HOME as the current
// user's home.
func Lookup(nameOrID string) *User {
	if runtime.GOOS == "darwin" {
		return lookupInGo(nameOrID)
	}
	content, _ := os.ReadFile("/etc/passwd") // a missing file has no entries
	if found := find(string(content), nameOrID); found != nil {
		return found
	}
	return parse(getent(nameOrID))
}

// Current is the user who runs this process, or nil. One who is in no database is described by $USER and $HOME.
var Current = sync.OnceValue(func() *User {
	id := strconv.Itoa(os.Getuid())
	if found := Lookup(id); found != nil {
		return found
	}
	return lookupInGo(id)
})

// find prefers a name to a number.
func find(entries, nameOrID string) (byID *User) {
	for line := range strings.Lines(entries) {
		switch entry := parse(line); {
		case entry == nil:
		case entry.Name == nameOrID:
			return entry
		case byID == nil && strconv.Itoa(entry.UID) == nameOrID:
			byID = entry
		}
	}
	return byID
}

// parse gives nil for a comment, NIS's + and - lines, and a line without a number.
func parse(line string) *User {
	fields := strings.SplitN(strings.TrimSpace(line), ":", 7)
	if len(fields) < 7 || fields[0] == "" || strings.Contains("#+-", fields[0][:1]) {
		return nil
	}
	uid, err := strconv.Atoi(fields[2])
	if err != nil {
		return nil
	}
	gid, _ := strconv.Atoi(fields[3])
	return &User{Name: fields[0], Password: fields[1], UID: uid, GID: gid, Comment: fields[4], Home: fields[5], Shell: fields[6]}
}

// getent gives the C library's answer, or "".
func getent(nameOrID string) string {
	program, err := exec.LookPath("/usr/bin/getent")
	if err != nil {
		program = "getent"
	}
	ctx, cancel := context.WithTimeout(context.Background(), getentTimeout)
	defer cancel()
	output, _ := exec.CommandContext(ctx, program, "--", "passwd", nameOrID).Output()
	return string(output)
}

func lookupInGo(nameOrID string) *User {
	account, err := user.Lookup(nameOrID)
	if err != nil {
		account, err = user.LookupId(nameOrID)
	}
	if err != nil {
		return nil
	}
	uid, _ := strconv.Atoi(account.Uid)
	gid, _ := strconv.Atoi(account.Gid)
	return &User{Name: account.Username, UID: uid, GID: gid, Comment: account.Name, Home: account.HomeDir}
}
