package net

import (
	"errors"
	"regexp"
	"slices"

	"goplay/internal/sdk/host"
)

// askOnly is a credential helper that asks the configured ones for a password, but never has them store or erase one.
const askOnly = `!ask() { test "$1" = get && unset GIT_CONFIG_PARAMETERS && git credential fill; }; ask`

// recordNothing makes ssh refuse a host whose key it would have to record, and start no shared connection.
const recordNothing = " -o StrictHostKeyChecking=yes -o UpdateHostKeys=no -o CheckHostIP=no -o ControlMaster=no"

var sshWord = regexp.MustCompile(`(?:^|[ /])ssh( |$)`)

// traceless is the form of a query that leaves the clone, the known hosts and the stored credentials as they are.
func (g *checkout) traceless(args []string) (host.Command, error) {
	if args[0] == "fetch" {
		return host.Command{}, errors.New("it would fetch")
	}
	command := g.command(slices.Concat([]string{
		"-c", "core.fsmonitor=", "-c", "http.saveCookies=false", "-c", "credential.helper=", "-c", "credential.helper=" + askOnly,
	}, args))
	// ssh obeys the first value that it gets, so these go straight after its name.
	ssh := g.sshProgram()
	at := len(ssh)
	if found := sshWord.FindStringSubmatchIndex(ssh); found != nil {
		at = found[2]
	}
	command.Env = slices.Concat(command.Env, []string{
		"GIT_SSH_COMMAND=" + ssh[:at] + recordNothing + ssh[at:] + " " + sshOptions(g.Args),
		"GIT_OPTIONAL_LOCKS=0", // or else `status` refreshes the index
		"GIT_NO_LAZY_FETCH=1",  // or else a partial clone fetches the objects that it lacks
	})
	return command, nil
}
