package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"goplay/engine"
	"goplay/engine/explain"
	"goplay/engine/journal"
	"goplay/internal/base/value"
	"goplay/internal/format/settings"
)

type explainFlags struct {
	inventory     inventoryFlags
	vault         vaultFlags
	host, journal string
	extraVars     []string
	showVault     bool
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
	flags.BoolVar(&f.showVault, "show-vault", false, "show values that come from a vault or another secret")
	flags.StringVar(&f.journal, "journal", "", "give the values that the run of this journal `file` used")
	return cmd
}

func (f *explainFlags) run(cmd *cobra.Command, args []string) error {
	variable, playbook := args[0], append(args, "")[1]
	explainer := &explain.Explainer{Variable: variable, Host: f.host}
	if f.journal != "" {
		if playbook == "" {
			return usageErrorf("--journal needs the playbook of its run")
		}
		explainer.Journal = &journal.Journal{Path: settings.AbsolutePath(f.journal)}
	}
	a, err := newApp(cmd)
	if err != nil {
		return err
	}
	f.inventory.apply(a.settings)
	a.settings.PlaybookDir = cmp.Or(a.settings.PlaybookDir, settings.AbsolutePath("."))
	options := engine.Options{Settings: a.settings, ExtraVars: f.extraVars, Explainer: explainer}
	if options.Loader, options.Inventory, err = a.loadInventory(&f.vault, f.extraVars); err != nil {
		return err
	}
	e, err := engine.New(options)
	if err != nil {
		return err
	}
	defer e.Close()
	explanations, err := e.Explain(a.ctx, playbook)
	for _, explanation := range explanations {
		a.console.Print(f.describe(variable, explanation))
	}
	return err
}

func (f *explainFlags) describe(name string, e explain.Explanation) string {
	near := strings.NewReplacer(settings.AbsolutePath(".")+"/", "").Replace
	lines := []string{fmt.Sprintf("%s on %s, %s", name, f.host, near(e.Where))}
	switch {
	case e.Unknown == "":
		lines = append(lines, "value: "+cmp.Or(f.hidden(e.Secret), showValue(e.Value)))
	case f.hidden(e.Secret) != "" && e.MayQuote:
		lines = append(lines, "no value: it can't be evaluated, and the error may quote a secret; --show-vault shows it")
	default:
		lines = append(lines, "no value: "+near(e.Unknown))
	}
	for i, d := range e.Definitions {
		verb, written := "overrides", cmp.Or(f.hidden(d.Secret), showValue(d.Written))
		if i == 0 {
			verb = "set by"
		}
		if d.Unknown {
			written = "(not known)"
		}
		lines = append(lines, fmt.Sprintf("%s %s: %s", verb, strings.TrimSpace(d.Level+" "+nearby(d.Pos).String()), written))
	}
	for _, doubt := range e.Doubts {
		lines = append(lines, "may differ at run time: "+near(doubt))
	}
	for _, user := range e.UsedBy {
		lines = append(lines, "used by the task "+near(user))
	}
	return strings.Join(lines, "\n  ")
}

func (f *explainFlags) hidden(secret bool) string {
	if secret && !f.showVault {
		return "(from a vault or another secret; --show-vault shows it)"
	}
	return ""
}

func showValue(v value.Value) string {
	if text, err := value.JSON(v, value.JSONOptions{}); err == nil {
		return text
	}
	return value.Repr(v)
}
