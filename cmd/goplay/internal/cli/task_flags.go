package cli

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/spf13/pflag"

	"goplay/internal/format/settings"
)

// taskFlags are shared by the commands that run tasks.
type taskFlags struct {
	flags     *pflag.FlagSet
	inventory inventoryFlags
	vault     vaultFlags
	passwords passwordFlags
	outputs   outputFlags

	extraVars, modulePath              []string
	forks, timeout                     int
	check, diff, listHosts, flushCache bool
	connection, user, privateKey       string
	sshCommonArgs, sshExtraArgs        string
	become                             bool
	becomeMethod, becomeUser           string
}

func (f *taskFlags) register(flags *pflag.FlagSet) {
	f.flags = flags
	f.vault.register(flags)
	f.passwords.register(flags)
	f.outputs.register(flags)
	flags.StringArrayVarP(&f.extraVars, "extra-vars", "e", nil, "`variables` as key=value, YAML, JSON or @file (repeatable)")
	flags.StringArrayVarP(&f.modulePath, "module-path", "M", nil, "`folders` to search for modules first (repeatable)")
	flags.IntVarP(&f.forks, "forks", "f", 0, "how many hosts run a task at once (default 5)")
	flags.BoolVarP(&f.check, "check", "C", false, "change nothing, and predict what would change")
	flags.BoolVarP(&f.diff, "diff", "D", false, "show how files change")
	flags.BoolVar(&f.listHosts, "list-hosts", false, "list the matching hosts, and run nothing")
	flags.BoolVar(&f.flushCache, "flush-cache", false, "forget every host's cached facts")

	flags.StringVarP(&f.connection, "connection", "c", "", "the `kind` of connection (default ssh)")
	flags.StringVarP(&f.user, "user", "u", "", "connect as this `user`")
	flags.StringVar(&f.privateKey, "private-key", "", "authenticate with this key `file`")
	alias(flags, "private-key", "key-file")
	flags.IntVarP(&f.timeout, "timeout", "T", 0, "`seconds` to wait for a connection (default 10)")
	flags.StringVar(&f.sshCommonArgs, "ssh-common-args", "", "`options` of ssh, such as -o ProxyJump=bastion")
	flags.StringVar(&f.sshExtraArgs, "ssh-extra-args", "", "more `options` of ssh")
	flags.String("scp-extra-args", "", "has no effect: files travel on the SSH connection, and scp is never started")
	flags.String("sftp-extra-args", "", "has no effect: files travel on the SSH connection, and sftp is never started")

	flags.BoolVarP(&f.become, "become", "b", false, "run tasks as another user")
	flags.StringVar(&f.becomeMethod, "become-method", "", "the `program` that changes user (default sudo)")
	flags.StringVar(&f.becomeUser, "become-user", "", "the `user` to become (default root)")
}

func (f *taskFlags) apply(s *settings.Settings) error {
	f.inventory.apply(s)
	if f.flags.Changed("forks") {
		s.Forks = f.forks
	}
	if s.Forks < 1 {
		return usageErrorf("The number of processes (--forks) must be >= 1")
	}
	if f.flags.Changed("timeout") {
		s.Timeout = f.timeout
		s.SetFlag("--timeout", f.timeout)
	}
	for _, list := range f.modulePath {
		folders := filepath.SplitList(list)
		for i, folder := range folders {
			folders[i] = settings.AbsolutePath(folder)
		}
		s.ModulePath = slices.Concat(folders, s.ModulePath)
	}
	if f.privateKey != "" {
		s.PrivateKeyFile = settings.AbsolutePath(f.privateKey)
		s.SetFlag("--private-key", s.PrivateKeyFile)
	}
	s.Check = s.Check || f.check
	s.Diff = s.Diff || f.diff
	s.Become = s.Become || f.become
	s.Transport = cmp.Or(f.connection, s.Transport)
	s.RemoteUser = cmp.Or(f.user, s.RemoteUser)
	s.BecomeMethod = cmp.Or(f.becomeMethod, s.BecomeMethod)
	for flag, text := range map[string]string{
		"--user": f.user, "--become-user": f.becomeUser, "--ssh-common-args": f.sshCommonArgs, "--ssh-extra-args": f.sshExtraArgs,
	} {
		if text != "" {
			s.SetFlag(flag, text)
		}
	}
	return f.passwords.apply(s)
}
