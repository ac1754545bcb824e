package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"goplay/engine"
	"goplay/engine/doctor"
	"goplay/internal/base/value"
	"goplay/internal/format/settings"
)

type explainFlags struct {
	inventory inventoryFlags
	vault     vaultFlags
	host      string
	extraVars []string
	showVault bool
}

func explainCommand() *cobra.Command {
	var f explainFlags
	cmd := &cobra.Command{
		Use:   "explain VARIABLE [PLAYBOOK]",
		Short: "Show a variable's value on a host, where it comes from, and what it overrides",
		Args:  cobra.RangeArgs(1, 2),
		RunE:  f.run,
	}
	flags := cmd.Flags()
	f.inventory.register(flags)
	f.vault.register(flags)
	flags.StringVar(&f.host, "host", "localhost", "the inventory's `name` for the host")
	flags.StringArrayVarP(&f.extraVars, "extra-vars", "e", nil, "extra `variables`, as for run (repeatable)")
	flags.BoolVar(&f.showVault, "show-vault", false, "show values that come from a vault")
	return cmd
}

func (f *explainFlags) run(cmd *cobra.Command, args []string) error {
	a, err := newApp(cmd)
	if err != nil {
		return err
	}
	f.inventory.apply(a.settings)
	a.settings.PlaybookDir = cmp.Or(a.settings.PlaybookDir, settings.AbsolutePath("."))
	options := engine.Options{Settings: a.settings, ExtraVars: f.extraVars}
	if options.Loader, options.Inventory, err = a.loadInventory(&f.vault, f.extraVars); err != nil {
		return err
	}
	e, err := engine.New(options)
	if err != nil {
		return err
	}
	defer e.Close()
	explanations, err := e.Explain(args[0], f.host, append(args, "")[1])
	if err != nil {
		return err
	}
	if len(explanations) == 0 {
		return fmt.Errorf("no play of %s is for the host '%s'", args[1], f.host)
	}
	for _, explanation := range explanations {
		a.console.Print(f.describe(args[0], explanation))
	}
	return nil
}

func (f *explainFlags) describe(name string, e doctor.Explanation) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s on %s, %s\n", name, f.host, strings.ReplaceAll(e.Where, settings.AbsolutePath(".")+"/", ""))
	if e.Unknown != "" && !e.Secret {
		fmt.Fprintf(&out, "  no value: %s\n", e.Unknown)
	} else {
		fmt.Fprintf(&out, "  value: %s\n", cmp.Or(f.hidden(e.Secret), e.Unknown, showValue(e.Value)))
	}
	for i, d := range e.Definitions {
		verb := "overrides"
		if i == 0 {
			verb = "set by"
		}
		fmt.Fprintf(&out, "  %s %s: %s\n", verb, strings.TrimSpace(d.Level+" "+nearby(d.Pos).String()), cmp.Or(f.hidden(d.Secret), showValue(d.Written)))
	}
	for _, d := range e.Later {
		fmt.Fprintf(&out, "  may change at run time: %s %s\n", d.Level, nearby(d.Pos))
	}
	return strings.TrimSuffix(out.String(), "\n")
}

func (f *explainFlags) hidden(secret bool) string {
	if secret && !f.showVault {
		return "(from a vault; --show-vault shows it)"
	}
	return ""
}

func showValue(v value.Value) string {
	if text, err := value.JSON(v, value.JSONOptions{}); err == nil {
		return text
	}
	return value.Repr(v)
}
