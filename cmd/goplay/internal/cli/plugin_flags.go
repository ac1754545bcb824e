package cli

import (
	"cmp"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"goplay/internal/base/value"
	"goplay/internal/format/installation"
	"goplay/internal/format/settings"
)

// ansibleCommandLine is what plugins find in sys.argv and in CLIARGS. Ansible finds its other programs by the first word.
func (a *app) ansibleCommandLine() ([]string, *value.Dict) {
	program := cmp.Or(installation.RealPlaybookCommand(), "ansible-playbook")
	return append([]string{program}, ansibleArguments(os.Args[1:], a.flags, a.calledAs)...), ansibleFlags(a.flags, a.settings)
}

// flagKeys are the names under which Ansible's parser keeps a flag, where that isn't the flag's own.
var flagKeys = map[string]string{
	"ask-become-pass": "become_ask_pass", "ask-vault-password": "ask_vault_pass", "vault-password-file": "vault_password_files",
	"vault-id": "vault_ids", "list-hosts": "listhosts", "list-tasks": "listtasks", "list-tags": "listtags", "syntax-check": "syntax",
	"private-key": "private_key_file", "user": "remote_user", "limit": "subset", "playbook-dir": "basedir", "verbose": "verbosity",
	"args": "module_args", "background": "seconds", "poll": "poll_interval",
}

// ansibleFlags is Ansible's context.CLIARGS, where many flags have a setting for their default.
func ansibleFlags(flags *pflag.FlagSet, s *settings.Settings) *value.Dict {
	all := value.DictOf("args", flags.Args())
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Annotations[ownFlag] == nil && !flag.Hidden {
			all.Set(cmp.Or(flagKeys[flag.Name], strings.ReplaceAll(flag.Name, "-", "_")), flagValue(flag))
		}
	})
	tags := s.Tags
	if len(tags) == 0 {
		tags = []string{"all"}
	}
	all.Update(value.DictOf(
		"check", s.Check, "diff", s.Diff, "forks", s.Forks, "tags", tags, "skip_tags", s.SkipTags, "inventory", s.Inventory,
		"connection", s.Transport, "become", s.Become, "become_method", s.BecomeMethod, "force_handlers", s.ForceHandlers,
		"ask_pass", s.AskPass, "become_ask_pass", s.AskBecomePass, "module_path", s.ModulePath,
	))
	for key, text := range map[string]string{"remote_user": s.RemoteUser, "private_key_file": s.PrivateKeyFile} {
		if text != "" {
			all.Set(key, text)
		}
	}
	return all
}

func flagValue(flag *pflag.Flag) value.Value {
	if list, ok := flag.Value.(pflag.SliceValue); ok {
		return value.ListOf(list.GetSlice())
	}
	text := flag.Value.String()
	switch {
	case flag.Value.Type() == "bool":
		return text == "true"
	case !flag.Changed:
		return nil
	case flag.Value.Type() == "int":
		number, _ := strconv.Atoi(text) // the flag has parsed it
		return number
	}
	return text
}
