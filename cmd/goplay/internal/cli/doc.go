package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"goplay/cmd/goplay/internal/cli/moduledocs"
	"goplay/internal/base/diag"
)

func docCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doc [MODULE]",
		Short: "Describe a module's parameters, or list the modules",
		Args:  cobra.MaximumNArgs(1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
			return moduleNames(), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			page := moduledocs.Index()
			if len(args) == 1 {
				spec := moduledocs.Find(args[0])
				if spec == nil {
					return diag.Errorf(diag.Pos{}, "goplay has no module named '%s'. %s", args[0],
						cmp.Or(diag.Suggest(args[0], moduleNames()), "`goplay doc` lists them."))
				}
				page = moduledocs.Text(spec)
			}
			_, err := fmt.Fprint(cmd.OutOrStdout(), page)
			return err
		},
	}
}

func moduleNames() (names []string) {
	for _, spec := range moduledocs.All() {
		names = append(names, spec.ShortName())
	}
	return names
}
