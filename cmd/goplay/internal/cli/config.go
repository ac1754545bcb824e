package cli

import (
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"goplay/cmd/goplay/internal/cli/configout"
	"goplay/internal/format/settings"
)

// configTool is the state of one of the config commands.
type configTool struct {
	*app
	file, kind            string
	onlyChanged, disabled bool
}

func configCommand() *cobra.Command {
	t := &configTool{}
	root := &cobra.Command{Use: "config", Short: "Show the settings, as ansible-config does"}
	dump := t.command("dump [PLUGIN...]", "Show each setting's value, and where it comes from", t.dump, "display", "json", "yaml")
	dump.Flags().BoolVar(&t.onlyChanged, "only-changed", false, "leave out what nothing sets")
	alias(dump.Flags(), "only-changed", "changed-only")
	initial := t.command("init [PLUGIN...]", "Print a configuration that holds every default", t.initial, "ini", "env", "vars")
	initial.Flags().BoolVar(&t.disabled, "disabled", false, "make each entry a comment")
	root.AddCommand(dump, initial,
		t.command("list [PLUGIN...]", "Show where each setting can be given", (*configout.Selection).List, "yaml", "json"),
		t.command("view", "Print the configuration file in use", t.view),
		lacking("validate"),
	)
	return root
}

// configPage lays settings out in a format.
type configPage func(selection *configout.Selection, format string) (string, error)

// command takes the formats that page has, the default first.
func (t *configTool) command(use, short string, page configPage, formats ...string) *cobra.Command {
	var format string
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.ArbitraryArgs}
	cmd.RunE = func(cmd *cobra.Command, plugins []string) error {
		if formats != nil && !slices.Contains(formats, format) {
			return invalidChoice("--format", format, formats)
		}
		return t.run(cmd, plugins, page, format)
	}
	flags := cmd.Flags()
	flags.StringVarP(&t.file, "config", "c", "", "the `file` to read, in place of the one that would be found")
	flags.StringVarP(&t.kind, "type", "t", "base", "the `kind` of plugin whose options to show, or base, or all")
	if formats != nil {
		flags.StringVarP(&format, "format", "f", formats[0], "the `format`: "+strings.Join(formats, ", "))
	}
	return cmd
}

func invalidChoice(flag, given string, choices []string) error {
	return usageErrorf("argument %s: invalid choice: '%s' (choose from %s)", flag, given, strings.Join(choices, ", "))
}

func (t *configTool) run(cmd *cobra.Command, plugins []string, page configPage, format string) error {
	if !slices.Contains(configout.Kinds, t.kind) {
		return invalidChoice("--type", t.kind, configout.Kinds)
	}
	// goplay knows the options of its own plugins alone.
	if t.kind != "base" {
		if err := handOver(cmd); !errors.Is(err, errNoAnsible) {
			return err
		}
	}
	if err := t.load(cmd); err != nil {
		return err
	}
	selection, err := configout.Select(t.settings, t.kind, plugins)
	if err != nil {
		return err
	}
	text, err := page(selection, format)
	if err != nil {
		return err
	}
	return t.printDocument(text)
}

func (t *configTool) load(cmd *cobra.Command) (err error) {
	if t.file != "" {
		file := settings.AbsolutePath(t.file)
		if _, err := os.ReadFile(file); err != nil {
			return optionsErrorf("The provided configuration file is missing or not accessible: %s", file)
		}
		if err := os.Setenv("ANSIBLE_CONFIG", file); err != nil {
			return err
		}
	}
	appOf(cmd).showsSettings = true
	t.app, err = newApp(cmd)
	return err
}

func (t *configTool) dump(selection *configout.Selection, format string) (string, error) {
	return selection.Dump(format, t.onlyChanged)
}

func (t *configTool) initial(selection *configout.Selection, format string) (string, error) {
	return selection.Initial(format, t.disabled), nil
}

func (t *configTool) view(*configout.Selection, string) (string, error) {
	if t.settings.ConfigFile == "" {
		return "", errors.New("Invalid or no config file was supplied")
	}
	content, err := os.ReadFile(t.settings.ConfigFile)
	return strings.TrimSuffix(string(content), "\n"), err
}
