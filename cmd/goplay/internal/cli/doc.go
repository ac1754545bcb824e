package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"goplay/cmd/goplay/internal/cli/moduledocs"
	"goplay/internal/base/diag"
	"goplay/internal/base/value"
)

type docFlags struct {
	kind                string
	list, snippet, json bool
}

func docCommand() *cobra.Command {
	var f docFlags
	cmd := &cobra.Command{
		Use:   "doc [MODULE...]",
		Short: "Describe modules or list them, as ansible-doc does",
		Args:  cobra.ArbitraryArgs,
		RunE:  f.run,
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
			return moduleNames(), cobra.ShellCompDirectiveNoFileComp
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.kind, "type", "t", "module", "the `kind` of plugin; the installed Ansible describes all but modules")
	flags.BoolVarP(&f.list, "list", "l", false, "list the modules, or those of the named namespaces and collections")
	flags.BoolVarP(&f.snippet, "snippet", "s", false, "print a task to fill in")
	flags.BoolVarP(&f.json, "json", "j", false, "print JSON")
	return cmd
}

func (f *docFlags) run(cmd *cobra.Command, args []string) error {
	if f.kind != "module" {
		return needsAnsible(cmd, "describing plugins of the type "+f.kind)
	}
	appOf(cmd).documentOnStdout, appOf(cmd).showsSettings = true, true
	a, err := newApp(cmd)
	if err != nil {
		return err
	}
	switch {
	case f.list && f.snippet:
		return usageErrorf("argument -s/--snippet: not allowed with argument -l/--list")
	case f.list:
		return f.printList(cmd, args)
	case len(args) == 0 && cmd.HasParent():
		return a.printDocument(strings.TrimSuffix(moduledocs.Index(), "\n"))
	case len(args) == 0:
		return optionsErrorf("Missing name(s), incorrect options passed for detailed documentation.")
	case f.json:
		return printModuleData(cmd, args)
	}
	for _, name := range args {
		if err := f.printPage(cmd, name); err != nil {
			return err
		}
	}
	return nil
}

// askAnsibleDoc returns what the installed ansible-doc prints, or "" if there is none.
func askAnsibleDoc(cmd *cobra.Command, args ...string) (string, error) {
	call, err := realTool(cmd, args...)
	if err != nil {
		return "", nil
	}
	printed, err := call.Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		return "", fmt.Errorf("the installed ansible-doc failed: %s", bytes.TrimSpace(exit.Stderr))
	}
	return string(printed), err
}

// askAnsibleDocData is askAnsibleDoc for JSON.
func askAnsibleDocData(cmd *cobra.Command, args ...string) (*value.Dict, error) {
	printed, err := askAnsibleDoc(cmd, append([]string{"--json"}, args...)...)
	if printed == "" {
		return &value.Dict{}, err
	}
	parsed, err := value.ParseJSON([]byte(printed))
	data, _ := parsed.(*value.Dict)
	return data.Copy(), err
}

func (f *docFlags) printList(cmd *cobra.Command, collections []string) error {
	native := &value.Dict{}
	for _, spec := range moduledocs.All() {
		within := func(collection string) bool { return strings.HasPrefix(spec.Name, collection+".") }
		if len(collections) == 0 || slices.ContainsFunc(collections, within) {
			native.Put(spec.Name, spec.Summary)
		}
	}
	summaries, err := askAnsibleDocData(cmd, append([]string{"--list", "--"}, collections...)...)
	if err != nil && native.Len() == 0 {
		return err
	} else if err != nil { // it fails on a collection that only goplay has
		appOf(cmd).console.Warn("Only goplay's own modules are listed, since " + err.Error())
	}
	summaries.Update(native)
	if f.json {
		return appOf(cmd).printJSON(summaries)
	}
	return appOf(cmd).printDocument(moduledocs.Table(summaries))
}

func printModuleData(cmd *cobra.Command, wanted []string) error {
	data := &value.Dict{}
	var others []string
	for _, name := range wanted {
		if spec := moduledocs.Find(name); spec != nil {
			data.Put(name, moduledocs.Data(spec))
		} else {
			others = append(others, name)
		}
	}
	if others != nil {
		found, err := askAnsibleDocData(cmd, append([]string{"--"}, others...)...)
		if err != nil {
			return err
		}
		data.Update(found)
	}
	for _, name := range others {
		if data.Has(name) {
			continue
		}
		if err := missingModule(cmd, name); err != nil {
			return err
		}
	}
	return appOf(cmd).printJSON(data)
}

func (a *app) printJSON(data value.Value) error {
	text, err := value.JSON(data, value.JSONOptions{Indent: "    ", SortKeys: true, ASCII: true})
	if err != nil {
		return err
	}
	return a.printDocument(text)
}

func (f *docFlags) printPage(cmd *cobra.Command, name string) error {
	var page string
	var err error
	switch spec := moduledocs.Find(name); {
	case spec != nil && f.snippet:
		page = moduledocs.Snippet(spec)
	case spec != nil:
		page = moduledocs.Text(spec)
	case f.snippet:
		page, err = askAnsibleDoc(cmd, "--snippet", "--", name)
	default:
		page, err = askAnsibleDoc(cmd, "--", name)
	}
	switch {
	case err != nil:
		return err
	case strings.TrimSpace(page) == "":
		return missingModule(cmd, name)
	}
	return appOf(cmd).printDocument(strings.TrimSuffix(page, "\n"))
}

// missingModule only warns under Ansible's name, as Ansible does.
func missingModule(cmd *cobra.Command, name string) error {
	if !cmd.HasParent() {
		appOf(cmd).console.Warn(name + " was not found")
		return nil
	}
	return diag.Errorf(diag.Pos{}, "goplay has no module named '%s'. %s", name, cmp.Or(diag.Suggest(name, moduleNames()), "`goplay doc` lists them."))
}

func moduleNames() (names []string) {
	for _, spec := range moduledocs.All() {
		names = append(names, spec.ShortName())
	}
	return names
}
