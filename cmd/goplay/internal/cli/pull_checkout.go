package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"goplay/cmd/goplay/internal/output"
	"goplay/engine"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
	"goplay/internal/format/settings"
)

// repositoryFlags say what `pull` checks out, and where.
type repositoryFlags struct {
	url, folder, version, module string

	full, clean, acceptHostKey, verifyCommit, trackSubmodules bool

	// succeeded says that the folder holds what the module has just checked out.
	succeeded bool
}

// versionControl is how one module checks a repository out.
type versionControl struct {
	urlParam, versionParam string
	// marker is what only a checkout holds.
	marker string
}

var versionControls = map[string]versionControl{
	"git":        {"repo", "version", ".git"},
	"subversion": {"repo", "revision", ".svn"},
	"hg":         {"repo", "revision", ".hg"},
	"bzr":        {"name", "version", ".bzr"},
}

func (f *repositoryFlags) register(flags *pflag.FlagSet) {
	flags.StringVarP(&f.url, "url", "U", "", "the repository's `address`")
	flags.StringVarP(&f.folder, "directory", "d", "", "the `folder` of the checkout (default: under ~/.ansible/pull)")
	flags.StringVarP(&f.version, "checkout", "C", "", "the branch, tag or `commit` to check out")
	flags.StringVarP(&f.module, "module-name", "m", "git", "the `module` that checks it out: git, subversion, hg or bzr")
	flags.BoolVar(&f.full, "full", false, "fetch the whole history")
	flags.BoolVar(&f.clean, "clean", false, "discard changes to the checkout's files")
	flags.BoolVar(&f.acceptHostKey, "accept-host-key", false, "trust the repository's SSH host key if it is new")
	flags.BoolVar(&f.verifyCommit, "verify-commit", false, "check the commit's GPG signature, and run nothing if that fails")
	flags.BoolVar(&f.trackSubmodules, "track-subs", false, "move submodules to their branches' latest commits")
}

// complete checks the flags, and gives the folder its whole path.
func (f *repositoryFlags) complete(machine string) error {
	f.folder = settings.AbsolutePath(cmp.Or(f.folder, filepath.Join("~/.ansible/pull", machine)))
	_, known := versionControls[f.module]
	switch info, err := os.Stat(f.folder); {
	case f.url == "":
		return optionsErrorf("URL for repository not specified, use -h for help")
	case !known:
		return optionsErrorf("Unsupported repo module %s, choices are git,subversion,hg,bzr", f.module)
	case f.verifyCommit && f.module != "git":
		return optionsErrorf("--verify-commit works only with git")
	case err == nil && !info.IsDir():
		return optionsErrorf("%s is not a valid or accessible directory.", f.folder)
	}
	return nil
}

func (f *repositoryFlags) arguments() *value.Dict {
	system := versionControls[f.module]
	args := value.DictOf(system.urlParam, f.url, "dest", f.folder)
	if f.version != "" {
		args.Put(system.versionParam, f.version)
	}
	if f.clean {
		args.Put("force", true)
	}
	switch f.module {
	case "git":
		args.Set("accept_hostkey", f.acceptHostKey).Set("verify_commit", f.verifyCommit).Set("track_submodules", f.trackSubmodules)
		if !f.full {
			args.Put("depth", 1)
		}
	case "subversion":
		args.Put("export", !f.full)
	}
	return args
}

// changeWatch notes whether any task has changed something.
type changeWatch struct{ changed bool }

func (w *changeWatch) Handle(e event.Event) {
	if result, ok := e.(*event.Result); ok && result.Changed {
		w.changed = true
	}
}

// checkOut runs the module on this machine, as an ad hoc command. If that fails the error is an exitStatus.
func (f *repositoryFlags) checkOut(a *app, vault *vaultFlags, extraVars []string) (changed bool, err error) {
	args, err := value.JSON(f.arguments(), value.JSONOptions{})
	if err != nil {
		return false, err
	}
	a.settings.Inventory, a.settings.Transport = []string{"localhost,"}, "local"
	a.settings.Tags, a.settings.SkipTags = nil, nil
	flags := taskFlags{extraVars: extraVars}
	if slices.ContainsFunc(extraVars, func(given string) bool { return strings.HasPrefix(given, "@") }) {
		flags.vault = *vault // otherwise the passwords are only the playbook's, and may be in the checkout
	} else {
		a.settings.VaultPasswordFile, a.settings.VaultIdentities, a.settings.AskVaultPass = "", nil, false
	}
	watch := &changeWatch{}
	options, err := flags.engineOptions(a, output.Selection{Stdout: "minimal"}, watch)
	if err != nil {
		return false, err
	}
	e, err := engine.New(options)
	if err != nil {
		return false, err
	}
	defer e.Close()
	play, err := e.LoadData(e.AdhocPlay("localhost", f.module, args, 0, 0), settings.AbsolutePath("."))
	if err != nil {
		return false, err
	}
	err = runPlaybooks(a.ctx, e, play)
	f.succeeded = err == nil
	return watch.changed, err
}

// purge deletes the checkout. After --force the folder may be anything, so it has to look like one.
func (f *repositoryFlags) purge(a *app) {
	exported := f.module == "subversion" && !f.full && f.succeeded
	_, err := os.Stat(filepath.Join(f.folder, versionControls[f.module].marker))
	home := settings.AbsolutePath("~")
	if err != nil && !exported || strings.HasPrefix(home+"/", strings.TrimSuffix(f.folder, "/")+"/") {
		a.console.Warn("Not removing " + f.folder + ", which is more than a checkout")
		return
	}
	if err := os.RemoveAll(f.folder); err != nil {
		a.console.Error(fmt.Errorf("Failed to remove %s: %w", f.folder, err))
	}
}
