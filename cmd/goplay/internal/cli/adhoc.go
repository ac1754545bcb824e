package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"goplay/cmd/goplay/internal/output"
	"goplay/engine"
	"goplay/internal/base/diag"
	"goplay/internal/base/event"
	"goplay/internal/base/names"
	"goplay/internal/format/settings"
	"goplay/inventory"
)

type adhocFlags struct {
	taskFlags
	module, args, tree            string
	background, poll, taskTimeout int
	oneLine                       bool
}

func adhocCommand() *cobra.Command {
	var f adhocFlags
	cmd := &cobra.Command{
		Use:   "adhoc PATTERN",
		Short: "Run one module on some hosts, as ansible does",
		Args:  cobra.ExactArgs(1),
		RunE:  f.run,
	}
	flags := cmd.Flags()
	f.register(flags)
	f.inventory.register(flags)
	flags.StringVarP(&f.module, "module-name", "m", "", "the `module` to run (default command)")
	flags.StringVarP(&f.args, "args", "a", "", "its `arguments`, as key=value or JSON")
	flags.IntVarP(&f.background, "background", "B", 0, "run it in the background, for at most these `seconds`")
	flags.IntVarP(&f.poll, "poll", "P", 0, "`seconds` between looks at a background job; 0 leaves it running (default 15)")
	flags.IntVar(&f.taskTimeout, "task-timeout", 0, "fail after these `seconds`")
	flags.BoolVarP(&f.oneLine, "one-line", "o", false, "print each result on one line")
	flags.StringVarP(&f.tree, "tree", "t", "", "also save each host's result in this `folder`")
	return cmd
}

func (f *adhocFlags) apply(s *settings.Settings) error {
	f.module, f.args = cmp.Or(f.module, s.ModuleName), cmp.Or(f.args, s.ModuleArgs)
	if !f.flags.Changed("poll") {
		f.poll = s.PollInterval
	}
	if f.flags.Changed("task-timeout") {
		s.TaskTimeout = f.taskTimeout
	}
	return f.taskFlags.apply(s)
}

func (f *adhocFlags) run(cmd *cobra.Command, args []string) error {
	a, err := newApp(cmd)
	if err != nil {
		return err
	}
	if err := f.apply(a.settings); err != nil {
		return err
	}
	if err := a.readPasswords(cmd.Context()); err != nil {
		return err
	}
	var extra []event.Subscriber
	if f.tree != "" {
		extra = append(extra, output.NewTree(a.console, settings.AbsolutePath(f.tree)))
	}
	options, err := f.engineOptions(a, f.selection(a.settings), extra...)
	if err != nil {
		return err
	}
	pattern := args[0]
	hosts, err := a.targets(options.Inventory, pattern)
	if errors.Is(err, errNoTargets) && a.settings.Limit == "" {
		a.console.Warn("No hosts matched, nothing to do")
	} else if err != nil {
		return err
	}
	if f.listHosts {
		listHosts(a, hosts)
		return nil
	}
	if err := f.checkModule(pattern); err != nil {
		return err
	}
	e, err := engine.New(options)
	if err != nil {
		return err
	}
	defer e.Close()
	if err := a.callbacks.Start(a.settings.AdhocCallbacks); err != nil {
		return err
	}
	play := e.AdhocPlay(pattern, f.module, f.args, f.background, f.poll)
	playbook, err := e.LoadData(play, cmp.Or(a.settings.PlaybookDir, settings.AbsolutePath(".")))
	if err != nil {
		return err
	}
	return runPlaybooks(cmd.Context(), e, playbook)
}

func (f *adhocFlags) selection(s *settings.Settings) output.Selection {
	selection := output.Selection{Stdout: "minimal"}
	if s.AdhocCallbacks {
		selection.Enabled = s.CallbacksEnabled
	}
	if f.oneLine {
		selection.Stdout = "oneline"
	} else if s.AdhocCallbacks && s.StdoutCallback != "default" {
		selection.Stdout = s.StdoutCallback
	}
	return selection
}

func listHosts(a *app, hosts []*inventory.Host) {
	a.console.Print(fmt.Sprintf("  hosts (%d):", len(hosts)))
	for _, host := range hosts {
		a.console.Print("    " + host.Name)
	}
}

func (f *adhocFlags) checkModule(pattern string) error {
	short := names.Plugin(f.module).Within()
	switch {
	case f.args == "" && slices.Contains([]string{"command", "shell", "raw", "script"}, short):
		err := diag.Errorf(diag.Pos{}, "No argument passed to %s module", f.module).WithExit(diag.ExitOptions)
		if strings.HasSuffix(pattern, ".yml") {
			err.Message += " (did you mean to run ansible-playbook?)"
		}
		return err
	case short == "import_playbook":
		return diag.Errorf(diag.Pos{}, "'%s' is not a valid action for ad-hoc commands", f.module).WithExit(diag.ExitOptions)
	}
	return nil
}
