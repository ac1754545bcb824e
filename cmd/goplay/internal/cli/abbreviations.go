package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// alias gives a flag further names, which the help leaves out.
func alias(flags *pflag.FlagSet, name string, others ...string) {
	for _, other := range others {
		flag := *flags.Lookup(name)
		flag.Name, flag.Shorthand, flag.Hidden = other, "", true
		flags.AddFlag(&flag)
	}
}

// expandAbbreviations spells out each long flag that was cut short, as in --syntax or --extra-var. Ansible accepts
// any unambiguous beginning, and scripts rely on it.
func expandAbbreviations(cmd *cobra.Command, args []string) []string {
	cmd.InitDefaultHelpFlag()
	flags := cmd.Flags()
	args = slices.Clone(args)
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		var flag *pflag.Flag
		if long, ok := strings.CutPrefix(args[i], "--"); ok {
			name, _, hasValue := strings.Cut(long, "=")
			if flag = flagStartingWith(flags, name); flag != nil {
				args[i] = "--" + flag.Name + long[len(name):]
			}
			if hasValue {
				continue
			}
		} else if len(args[i]) == 2 && args[i][0] == '-' {
			flag = flags.ShorthandLookup(args[i][1:])
		}
		if flag != nil && flag.NoOptDefVal == "" {
			i++ // its value
		}
	}
	return args
}

// flagStartingWith returns nil if no flag fits, or if different ones do.
func flagStartingWith(flags *pflag.FlagSet, start string) (found *pflag.Flag) {
	if exact := flags.Lookup(start); exact != nil {
		return exact
	}
	ambiguous := false
	flags.VisitAll(func(flag *pflag.Flag) {
		if strings.HasPrefix(flag.Name, start) {
			ambiguous = ambiguous || found != nil && found.Usage != flag.Usage
			found = flag
		}
	})
	if ambiguous {
		return nil
	}
	return found
}
