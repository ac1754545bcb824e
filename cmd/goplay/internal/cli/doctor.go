package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"goplay/cmd/goplay/internal/output"
	"goplay/engine"
	"goplay/engine/doctor"
	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/internal/format/datafile"
	"goplay/internal/format/settings"
	"goplay/internal/format/vault"
	"goplay/inventory"
)

// The exit codes of doctor, apart from those of an error.
const (
	exitNeedsBridge = 10
	exitUnsupported = 11
)

const placesShown = 3

type doctorFlags struct{ json, all, nativeOnly bool }

func doctorCommand() *cobra.Command {
	var f doctorFlags
	cmd := &cobra.Command{
		Use:   "doctor [PATH]",
		Short: "Say whether a repository or a playbook will run, without running any of it",
		Args:  cobra.MaximumNArgs(1),
		RunE:  f.run,
	}
	cmd.Flags().BoolVar(&f.json, "json", false, "print the findings as JSON")
	cmd.Flags().BoolVar(&f.all, "all", false, "list every place, and what is native too")
	cmd.Flags().BoolVar(&f.nativeOnly, "native-only", false, "exit with 10 if anything needs Python")
	return cmd
}

func (f *doctorFlags) run(cmd *cobra.Command, args []string) error {
	path := settings.AbsolutePath(append(args, ".")[0])
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		err = os.Chdir(path) // for the repository's own ansible.cfg
	}
	if err != nil {
		return err
	}
	a, err := newApp(cmd)
	if err != nil {
		return err
	}
	findings, err := a.inspect(nil, path)
	if err != nil {
		return err
	}
	if f.json {
		err = printFindingsAsJSON(a, findings)
	} else {
		a.console.Print(describeFindings(findings, f.all))
	}
	switch {
	case err != nil || len(findings) == 0:
		return err
	case findings[0].Kind == doctor.Unsupported:
		return exitStatus(exitUnsupported)
	case findings[0].Kind == "bridge" && f.nativeOnly:
		return exitStatus(exitNeedsBridge)
	}
	return nil
}

// inspect reads paths with no vault password, and no inventory that is a program, since it must run nothing.
func (a *app) inspect(extraVars []string, paths ...string) ([]doctor.Finding, error) {
	s := *a.settings
	loader := datafile.NewLoader(&vault.Keyring{}, nil)
	job := doctor.Job{FactCache: s.FactCaching, Callbacks: foreignCallbacks(s), Inventory: doctor.ReadInventory(s, loader, s.Inventory)}
	s.Inventory, s.Limit, s.FactCaching = []string{"localhost,"}, "", ""
	hosts, err := inventory.Load(inventory.Options{Settings: &s, Loader: loader, Warn: func(string) {}})
	if err != nil {
		return nil, err
	}
	e, err := engine.New(engine.Options{Settings: &s, Loader: loader, Inventory: hosts, ExtraVars: extraVars})
	if err != nil {
		return nil, err
	}
	defer e.Close()
	return e.Inspect(job, paths...)
}

// foreignCallbacks names the configured callback plugins that the run's outputs would leave to the bridge.
func foreignCallbacks(s settings.Settings) (names []string) {
	s.LogPath = ""
	selection := output.Selection{Stdout: s.StdoutCallback, Enabled: s.CallbacksEnabled}
	selection.Elsewhere = func(name string, _ bool) bool {
		names = append(names, name)
		return true
	}
	_, _ = output.Subscribers(output.NewConsole(&s, io.Discard, io.Discard), selection) // the run reports a bad option
	return names
}

var findingHeadings = map[string]string{
	"unsupported": "Unsupported", "bridge": "Needs the Python bridge", "undecided": "Could not be decided",
	"unread":  "Not read",
	"removed": "Removed syntax, which goplay accepts", "version": "What it says about Ansible's version (see --ansible-version)", "native": "Native",
}

func describeFindings(findings []doctor.Finding, all bool) string {
	var out strings.Builder
	uses, heading := map[string]int{}, ""
	for _, finding := range findings {
		kind := string(finding.Kind)
		if uses[kind] += len(finding.Places); kind == "native" && !all {
			continue
		}
		if heading != findingHeadings[kind] {
			heading = findingHeadings[kind]
			fmt.Fprintf(&out, "%s:\n", heading)
		}
		fmt.Fprintf(&out, "  %s\n", strings.TrimSpace(finding.Subject+"  "+finding.Note))
		for i, pos := range finding.Places {
			if i == placesShown && !all {
				fmt.Fprintf(&out, "    and %d more\n", len(finding.Places)-i)
				break
			}
			fmt.Fprintf(&out, "    %s\n", nearby(pos))
		}
	}
	fmt.Fprintf(&out, "%d uses are native, %d need the bridge, %d are unsupported and %d are undecided; %d files were not read.",
		uses["native"], uses["bridge"], uses["unsupported"], uses["undecided"], uses["unread"])
	return out.String()
}

// nearby shortens a position that is under the current folder.
func nearby(pos diag.Pos) diag.Pos {
	if short, err := filepath.Rel(settings.AbsolutePath("."), pos.File); err == nil && filepath.IsLocal(short) {
		pos.File = short
	}
	return pos
}

func printFindingsAsJSON(a *app, findings []doctor.Finding) error {
	list := value.NewList()
	for _, finding := range findings {
		places := value.NewList()
		for _, pos := range finding.Places {
			places.Items = append(places.Items, value.DictOf("file", nearby(pos).File, "line", pos.Line, "column", pos.Column))
		}
		list.Items = append(list.Items, value.DictOf("kind", string(finding.Kind), "subject", finding.Subject, "note", finding.Note, "places", places))
	}
	text, err := value.JSON(value.DictOf("version", 1, "findings", list), value.JSONOptions{Indent: "  "})
	a.console.Print(text)
	return err
}
