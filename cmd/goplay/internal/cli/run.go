package cli

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"goplay/cmd/goplay/internal/output"
	"goplay/engine"
	"goplay/internal/format/settings"
)

type runFlags struct {
	taskFlags
	tags, skipTags                   []string
	startAtTask                      string
	fallback                         bool
	forceHandlers, step              bool
	syntaxCheck, listTasks, listTags bool

	mode runMode
}

// runMode is how a command goes through its playbooks.
type runMode interface {
	// configure adjusts the settings, and chooses what prints the run's events.
	configure(s *settings.Settings) output.Selection
	// attach adds the mode's own parts to the engine.
	attach(options *engine.Options)
	// play goes through the playbooks, and gives the command's error or exit status.
	play(a *app, e *engine.Engine, playbooks []*engine.Playbook) error
}

// plainRun is the mode of `goplay run`.
type plainRun struct{}

func (plainRun) configure(s *settings.Settings) output.Selection {
	return output.Selection{Stdout: s.StdoutCallback, Enabled: s.CallbacksEnabled}
}

func (plainRun) attach(*engine.Options) {}

func (plainRun) play(a *app, e *engine.Engine, playbooks []*engine.Playbook) error {
	if err := e.Preflight(playbooks...); err != nil {
		return err
	}
	if err := a.callbacks.Start(true); err != nil {
		return err
	}
	return runPlaybooks(a.ctx, e, playbooks...)
}

// silent prints no event.
var silent = output.Selection{Stdout: "null"}

func runCommand() *cobra.Command {
	mode := &journalledRun{}
	cmd := (&runFlags{mode: mode}).command()
	mode.register(cmd.Flags())
	cmd.PreRunE = mode.check
	return cmd
}

func (f *runFlags) command() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "run PLAYBOOK...",
		Short:             "Run playbooks, as ansible-playbook does",
		Args:              cobra.MinimumNArgs(1),
		RunE:              f.run,
		ValidArgsFunction: cobra.FixedCompletions([]string{"yml", "yaml"}, cobra.ShellCompDirectiveFilterFileExt),
	}
	flags := cmd.Flags()
	f.register(flags)
	f.inventory.registerSources(flags)
	flags.StringArrayVarP(&f.tags, "tags", "t", nil, "only the tasks with these `tags` (repeatable)")
	flags.StringArrayVar(&f.skipTags, "skip-tags", nil, "leave out the tasks with these `tags` (repeatable)")
	flags.StringVar(&f.startAtTask, "start-at-task", "", "start at the task with this `name`")
	flags.BoolVar(&f.forceHandlers, "force-handlers", false, "run handlers on failed hosts too")
	flags.BoolVar(&f.fallback, "fallback", false, "hand the run to the real ansible-playbook if it uses anything unsupported")
	flags.BoolVar(&f.step, "step", false, "ask before each task")
	flags.BoolVar(&f.syntaxCheck, "syntax-check", false, "load the playbooks, and run nothing")
	flags.BoolVar(&f.listTasks, "list-tasks", false, "list the tasks, and run nothing")
	flags.BoolVar(&f.listTags, "list-tags", false, "list the tags, and run nothing")
	markOwn(flags, "fallback")
	return cmd
}

func (f *runFlags) apply(s *settings.Settings) error {
	s.Tags = addTags(s.Tags, f.tags)
	s.SkipTags = addTags(s.SkipTags, f.skipTags)
	s.ForceHandlers = s.ForceHandlers || f.forceHandlers
	return f.taskFlags.apply(s)
}

func addTags(tags, given []string) []string {
	for _, list := range given {
		for tag := range strings.SplitSeq(list, ",") {
			if tag = strings.TrimSpace(tag); !slices.Contains(tags, tag) {
				tags = append(tags, tag)
			}
		}
	}
	return tags
}

func (f *runFlags) run(cmd *cobra.Command, paths []string) error {
	a, err := f.prepare(cmd, paths)
	if err != nil {
		return err
	}
	return f.goThrough(a, paths)
}

func (f *runFlags) onlyLists() bool { return f.syntaxCheck || f.listHosts || f.listTasks || f.listTags }

// prepare does what comes before the inventory: the settings, --fallback and the passwords for hosts.
func (f *runFlags) prepare(cmd *cobra.Command, paths []string) (*app, error) {
	a, err := newApp(cmd)
	if err != nil && f.fallback {
		err = fallBackForSettings(appOf(cmd), cmd.Flags(), err)
	}
	if err != nil {
		return nil, err
	}
	if err := f.apply(a.settings); err != nil {
		return nil, err
	}
	for _, path := range paths {
		if err := checkPlaybookPath(path); err != nil {
			return nil, err
		}
		a.playbookDirs = append(a.playbookDirs, filepath.Dir(settings.AbsolutePath(path)))
	}
	if f.fallback {
		if err := f.fallBack(a, cmd.Flags(), paths); err != nil {
			return nil, err
		}
	}
	if f.onlyLists() {
		return a, nil
	}
	return a, a.readPasswords(cmd.Context())
}

// goThrough loads the playbooks into a new engine, and gives them to the mode.
func (f *runFlags) goThrough(a *app, paths []string) error {
	listing := f.onlyLists()
	e, err := f.newEngine(a, listing)
	if err != nil {
		return err
	}
	defer e.Close()
	playbooks := make([]*engine.Playbook, len(paths))
	for i, path := range paths {
		if playbooks[i], err = e.Load(path); err != nil {
			return err
		}
	}
	if listing {
		return f.list(a, e, playbooks)
	}
	return f.mode.play(a, e, playbooks)
}

func (f *runFlags) newEngine(a *app, listing bool) (*engine.Engine, error) {
	selection := f.mode.configure(a.settings)
	if listing {
		selection = silent
	}
	options, err := f.engineOptions(a, selection)
	if err != nil {
		return nil, err
	}
	if _, err := a.targets(options.Inventory, "all"); err != nil {
		return nil, err
	}
	options.StartAtTask, options.Step = f.startAtTask, f.step
	f.mode.attach(&options)
	return engine.New(options)
}

// checkPlaybookPath finds a mistyped path before anybody is asked for a password.
func checkPlaybookPath(path string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil && namesCollectionPlaybook(path):
	case err != nil:
		return fmt.Errorf("the playbook: %s could not be found", path)
	case !info.Mode().IsRegular() && info.Mode()&fs.ModeNamedPipe == 0:
		return fmt.Errorf("the playbook: %s does not appear to be a file", path)
	}
	return nil
}

func namesCollectionPlaybook(name string) bool {
	return strings.Count(name, ".") >= 2 && !strings.ContainsRune(name, filepath.Separator)
}
