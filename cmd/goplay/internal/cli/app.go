package cli

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"goplay/cmd/goplay/internal/output"
	"goplay/internal/base/diag"
	"goplay/internal/base/dialect"
	"goplay/internal/base/event"
	"goplay/internal/format/settings"
	"goplay/internal/format/vault"
)

// app is what every command starts from.
type app struct {
	ctx      context.Context // ends on an interrupt
	settings *settings.Settings
	console  *output.Console
	keyring  *vault.Keyring
	// files are outputs that are complete only when closed.
	files []io.Closer
	plugins

	signals *signalWatch
	// args are those after calledAs, with every flag spelt out.
	args           []string
	calledAs       string
	verbosity      int
	ansibleVersion string
	showVersion    bool
	// documentOnStdout keeps messages out of a standard output that a program will read.
	documentOnStdout bool
	// showsSettings lets a setting pass that a run would refuse.
	showsSettings bool
}

type appKey struct{}

func (a *app) registerCommonFlags(flags *pflag.FlagSet) {
	flags.CountVarP(&a.verbosity, "verbose", "v", "say more; repeat it for more still")
	flags.BoolVar(&a.nativeOnly, "native-only", false, "fail rather than run a module or a plugin that is not goplay's own")
	flags.BoolVar(&a.showVersion, "version", false, "show the version and the configuration in use")
	flags.StringVar(&a.ansibleVersion, "ansible-version", "", "behave as this `release` of ansible-core (default: the installed one, or "+dialect.Default+")")
	markOwn(flags, "native-only", "ansible-version")
}

func appOf(cmd *cobra.Command) *app {
	a, _ := cmd.Context().Value(appKey{}).(*app)
	return a
}

// newApp loads the settings, and opens the console. Main closes it.
func newApp(cmd *cobra.Command) (*app, error) {
	a := appOf(cmd)
	a.ctx, a.flags = cmd.Context(), cmd.Flags()
	if err := a.loadSettings(); err != nil {
		return nil, err
	}
	messages := os.Stdout
	if a.documentOnStdout {
		messages = os.Stderr
	}
	a.console = output.NewConsole(a.settings, messages, os.Stderr)
	a.console.Verbose(2, a.versionText())
	if a.settings.ConfigFile == "" {
		a.console.Verbose(1, "No config file found; using defaults")
	} else {
		a.console.Verbose(1, "Using "+a.settings.ConfigFile+" as config file")
	}
	for _, text := range a.settings.Warnings {
		a.console.Warn(text)
	}
	for _, text := range a.settings.Deprecations {
		a.console.Warning(&event.Warning{Text: text, Deprecated: true})
	}
	return a, nil
}

func (a *app) loadSettings() error {
	load := settings.Load
	if a.showsSettings {
		load = settings.LoadToShow
	}
	s, err := load(a.ansibleVersion)
	if err != nil {
		return err
	}
	s.Verbosity += a.verbosity
	a.settings = s
	return a.configureBridge(s)
}

// prompt asks on the terminal, after everything before it has been shown.
func (a *app) prompt(ctx context.Context, prompt string, echo bool) (string, error) {
	defer a.console.Yield()()
	return askTerminal(ctx, prompt, echo)
}

// promptForCommand reads a line of standard input, which may be a script of commands.
func (a *app) promptForCommand(ctx context.Context, prompt string, echo bool) (string, error) {
	defer a.console.Yield()()
	return ask(ctx, os.Stdin, os.Stdout, prompt, echo)
}

// promptForLogin asks on the controlling terminal, as ssh does whatever standard input is.
func (a *app) promptForLogin(ctx context.Context, prompt string, echo bool) (string, error) {
	tty, err := os.OpenFile("/dev/tty", os.O_RDWR, 0)
	if err != nil {
		return "", err
	}
	defer tty.Close()
	defer a.console.Yield()()
	return ask(ctx, tty, tty, prompt, echo)
}

// printDocument writes text that a program may read, and so keeps it out of the log and free of colour.
func (a *app) printDocument(text string) error {
	defer a.console.Yield()()
	_, err := fmt.Println(text)
	return err
}

func (a *app) printError(err error) {
	if a.console == nil {
		a.console = output.NewConsole(settings.Defaults(), os.Stdout, os.Stderr)
	}
	a.console.Error(err)
}

func (a *app) interrupted(by os.Signal) int {
	if by == os.Interrupt {
		if a.console != nil {
			a.console.Yield()
		}
		fmt.Fprintln(os.Stderr, " [ERROR]: User interrupted execution")
	}
	return diag.ExitInterrupted
}

// close reports whether every output was written whole.
func (a *app) close() (ok bool) {
	ok = true
	for _, file := range a.files {
		if err := file.Close(); err != nil {
			a.printError(err)
			ok = false
		}
	}
	if a.console != nil {
		a.console.Close()
	}
	return ok
}
