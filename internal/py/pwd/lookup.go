package pwd

import (
	"context"
	"os"
	"os/exec"
	"os/user"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A directory server that doesn't answer must not hang a run for ever.
const getentTimeout = 2 * time.Minute

// Lookup finds one of this machine's users by name or by number, or gives nil. A module asks its Host instead.
func Lookup(nameOrID string) *User {
	account, err := user.Lookup(nameOrID)
	if err != nil {
		account, err = user.LookupId(nameOrID)
	}
	if err != nil {
		return lookupInLibc(nameOrID)
	}
	return userOf(account)
}

// Current is the user who runs this process, or nil. One who is in no database is described by $USER and $HOME.
var Current = sync.OnceValue(func() *User {
	if found := Lookup(strconv.Itoa(os.Getuid())); found != nil {
		return found
	}
	account, err := user.Current()
	if err != nil {
		return nil
	}
	return userOf(account)
})

func userOf(account *user.User) *User {
	uid, _ := strconv.Atoi(account.Uid)
	gid, _ := strconv.Atoi(account.Gid)
	return &User{Name: account.Username, UID: uid, GID: gid, Comment: account.Name, Home: account.HomeDir}
}

// lookupInLibc finds an account that only NSS knows, since a static program can't load the LDAP or SSSD libraries.
func lookupInLibc(nameOrID string) *User {
	program, err := exec.LookPath("/usr/bin/getent")
	if err != nil {
		program = "getent"
	}
	ctx, cancel := context.WithTimeout(context.Background(), getentTimeout)
	defer cancel()
	output, err := exec.CommandContext(ctx, program, "--", "passwd", nameOrID).Output()
	line, _, _ := strings.Cut(string(output), "\n")
	fields := strings.SplitN(line, ":", 7)
	if err != nil || len(fields) < 7 {
		return nil
	}
	uid, _ := strconv.Atoi(fields[2])
	gid, _ := strconv.Atoi(fields[3])
	return &User{Name: fields[0], Password: fields[1], UID: uid, GID: gid, Comment: fields[4], Home: fields[5], Shell: fields[6]}
}
