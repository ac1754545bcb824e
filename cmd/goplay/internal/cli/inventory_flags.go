package cli

import (
	"strings"

	"github.com/spf13/pflag"

	"goplay/internal/format/settings"
)

// inventoryFlags choose the hosts.
type inventoryFlags struct {
	sources            []string
	limit, playbookDir string
}

// register adds the flags of a command that has no playbook to take its folder from.
func (f *inventoryFlags) register(flags *pflag.FlagSet) {
	f.registerSources(flags)
	flags.StringVar(&f.playbookDir, "playbook-dir", "", "the `folder` in which to find roles, group_vars and the like")
}

func (f *inventoryFlags) registerSources(flags *pflag.FlagSet) {
	flags.StringArrayVarP(&f.sources, "inventory", "i", nil, "an inventory `source`, or hosts with commas between them (repeatable)")
	alias(flags, "inventory", "inventory-file")
	flags.StringVarP(&f.limit, "limit", "l", "", "only the hosts that also match this `pattern`")
}

func (f *inventoryFlags) apply(s *settings.Settings) {
	if f.sources != nil {
		s.Inventory = nil
	}
	for _, source := range f.sources {
		if !strings.Contains(source, ",") && source != "" {
			source = settings.AbsolutePath(source)
		}
		s.Inventory = append(s.Inventory, source)
	}
	if f.limit != "" {
		s.Limit = f.limit
	}
	if f.playbookDir != "" {
		s.PlaybookDir = settings.AbsolutePath(f.playbookDir)
	}
}
