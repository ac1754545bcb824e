package cli

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"goplay/cmd/goplay/internal/cli/inventoryout"
	"goplay/internal/base/value"
	"goplay/internal/format/settings"
)

type inventoryTool struct {
	inventory                    inventoryFlags
	vault                        vaultFlags
	extraVars                    []string
	list, graph                  bool
	host, output                 string
	yaml, toml, withVars, export bool
}

func inventoryCommand() *cobra.Command {
	var t inventoryTool
	cmd := &cobra.Command{
		Use:   "inventory [GROUP]",
		Short: "Show the inventory, as ansible-inventory does",
		Args:  cobra.MaximumNArgs(1),
		RunE:  t.run,
	}
	flags := cmd.Flags()
	t.inventory.register(flags)
	t.vault.register(flags)
	flags.StringArrayVarP(&t.extraVars, "extra-vars", "e", nil, "`variables` as key=value, YAML, JSON or @file (repeatable)")
	flags.BoolVar(&t.list, "list", false, "show every group and host, as an inventory script does")
	flags.BoolVar(&t.graph, "graph", false, "draw the tree of groups, from GROUP down")
	flags.StringVar(&t.host, "host", "", "show the variables of this `host`")
	flags.BoolVarP(&t.yaml, "yaml", "y", false, "write YAML rather than JSON")
	flags.BoolVar(&t.toml, "toml", false, "write TOML rather than JSON")
	flags.BoolVar(&t.withVars, "vars", false, "show variables in the graph")
	flags.BoolVar(&t.export, "export", false, "keep each group's variables with the group, rather than with its hosts")
	flags.StringVar(&t.output, "output", "", "write to this `file`")
	flags.Bool("flush-cache", false, "has no effect: sources are always read afresh")
	return cmd
}

func (t *inventoryTool) run(cmd *cobra.Command, args []string) error {
	if !t.list && !t.graph && t.host == "" {
		return optionsErrorf("No action selected, at least one of --host, --graph or --list needs to be specified.")
	}
	if t.list && t.graph || (t.list || t.graph) && t.host != "" {
		return optionsErrorf("Conflicting options used, only one of --host, --graph or --list can be used at the same time.")
	}
	a, err := newApp(cmd)
	if err != nil {
		return err
	}
	view, err := t.newView(a)
	if err != nil {
		return err
	}
	text, err := t.render(view, cmp.Or(append(args, "all")...))
	if err != nil {
		return err
	}
	if t.output != "" {
		return os.WriteFile(t.output, []byte(text), 0o666)
	}
	// Not through the console, since the log is no place for what vaults hold.
	a.console.Flush()
	if text == "" || text[len(text)-1] != '\n' {
		text += "\n"
	}
	_, err = os.Stdout.WriteString(text)
	return err
}

func (t *inventoryTool) newView(a *app) (*inventoryout.View, error) {
	s := a.settings
	t.inventory.apply(s)
	a.listsInventory = true
	loader, hosts, err := a.loadInventory(&t.vault, t.extraVars)
	if err != nil {
		return nil, err
	}
	view := &inventoryout.View{Inventory: hosts, Settings: s, Export: t.export || s.InventoryExport}
	if s.PlaybookDir != "" || !view.Export {
		view.PlaybookDirs = []string{cmp.Or(s.PlaybookDir, settings.AbsolutePath("."))}
	}
	view.ExtraVars, err = loader.ExtraVars(t.extraVars, s.HashBehaviour == "merge")
	return view, err
}

func (t *inventoryTool) render(view *inventoryout.View, group string) (string, error) {
	if t.graph {
		if view.Inventory.Group(group) == nil {
			return "", optionsErrorf("Pattern must be valid group name when using --graph")
		}
		return view.Graph(group, t.withVars)
	}
	arrange, encode := view.Script, inventoryout.JSON
	if t.yaml {
		arrange, encode = view.Tree, inventoryout.YAML
	} else if t.toml {
		arrange, encode = view.Tables, inventoryout.TOML
	}
	if t.host != "" {
		arrange = func() (*value.Dict, error) { return t.oneHost(view) }
	}
	data, err := arrange()
	if err != nil {
		return "", err
	}
	return encode(data)
}

func (t *inventoryTool) oneHost(view *inventoryout.View) (*value.Dict, error) {
	hosts, err := view.Inventory.SelectAll(t.host)
	if err != nil {
		return nil, err
	} else if len(hosts) != 1 {
		return nil, optionsErrorf("You must pass a single valid host to --host parameter")
	}
	return view.HostVars(hosts[0])
}
