package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"goplay/cmd/goplay/internal/galaxy"
	"goplay/internal/bridge"
	"goplay/internal/format/settings"
)

// galaxyTool is the state of one of the galaxy commands.
type galaxyTool struct {
	*app
	cmd                         *cobra.Command
	author                      authorFlags
	installer                   galaxy.Installer
	server, token, requirements string
	paths                       []string
	format                      string
	ignoreCerts                 bool
	timeout                     int
	keyring                     string
	signatures                  []string
}

func galaxyCommand() *cobra.Command {
	t := &galaxyTool{}
	root := &cobra.Command{Use: "galaxy", Short: "Install and make roles and collections, as ansible-galaxy does"}
	role := &cobra.Command{Use: "role", Short: "Install, list and remove roles"}
	collection := &cobra.Command{Use: "collection", Short: "Install and list collections"}
	root.AddCommand(role, collection)
	// Without "role" or "collection" a command is for roles, but install takes a requirements file's collections too.
	for _, parent := range []*cobra.Command{root, role} {
		install := func(args []string) error { return t.installRoles(args, parent == root) }
		parent.AddCommand(
			t.command("install [ROLE[,VERSION]...]", "Install roles", install, t.rolesPathFlag, t.installFlags, t.roleFlags),
			t.command("list [ROLE]", "List the installed roles", t.listRoles, t.rolesPathFlag),
			t.command("remove ROLE...", "Delete installed roles", t.removeRoles, t.rolesPathFlag),
			t.command("init ROLE", "Make an empty role", t.initRole, t.initFlags, t.roleInitFlags),
			lacking("search"), lacking("info"), lacking("import"), lacking("setup"), lacking("delete"),
		)
	}
	collection.AddCommand(
		t.command("install [COLLECTION[:VERSIONS]...]", "Install collections", t.installCollections,
			t.collectionsPathFlag, t.installFlags, t.collectionFlags),
		t.command("list [COLLECTION]", "List the installed collections", t.listCollections, t.collectionsPathFlag, func(flags *pflag.FlagSet) {
			flags.StringVar(&t.format, "format", "human", "human, json or yaml")
		}),
		t.command("init NAMESPACE.NAME", "Make an empty collection", t.initCollection, t.initFlags),
		t.command("build [FOLDER...]", "Pack collections into archives", t.buildCollections, t.buildFlags),
		lacking("publish"), lacking("download"), lacking("verify"),
	)
	return root
}

func (t *galaxyTool) command(use, short string, run func([]string) error, options ...func(*pflag.FlagSet)) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.ArbitraryArgs, RunE: func(cmd *cobra.Command, args []string) (err error) {
		t.cmd = cmd
		if t.app, err = newApp(cmd); err != nil {
			return err
		}
		err = run(args)
		if errors.Is(err, galaxy.ErrSignatures) {
			return handOverOr(cmd, err)
		}
		return err
	}}
	flags := cmd.Flags()
	flags.StringVarP(&t.server, "server", "s", "", "the Galaxy server's `address`, or its name in server_list")
	flags.StringVar(&t.token, "token", "", "the API `key`")
	alias(flags, "token", "api-key")
	flags.BoolVarP(&t.ignoreCerts, "ignore-certs", "c", false, "don't check TLS certificates")
	flags.IntVar(&t.timeout, "timeout", 0, "`seconds` to wait for a server (default 60)")
	for _, register := range options {
		register(flags)
	}
	return cmd
}

func (t *galaxyTool) rolesPathFlag(flags *pflag.FlagSet) {
	flags.StringArrayVarP(&t.paths, "roles-path", "p", nil, "the `folder` for roles")
}

func (t *galaxyTool) collectionsPathFlag(flags *pflag.FlagSet) {
	flags.StringArrayVarP(&t.paths, "collections-path", "p", nil, "the `folder` for collections")
}

func (t *galaxyTool) installFlags(flags *pflag.FlagSet) {
	in := &t.installer
	flags.StringVarP(&t.requirements, "requirements-file", "r", "", "the `file` that lists what to install")
	alias(flags, "requirements-file", "role-file")
	flags.BoolVarP(&in.Force, "force", "f", false, "replace what is installed")
	flags.BoolVar(&in.ForceDependencies, "force-with-deps", false, "replace what is installed, dependencies too")
	flags.BoolVarP(&in.NoDependencies, "no-deps", "n", false, "leave out dependencies")
	flags.BoolVarP(&in.IgnoreErrors, "ignore-errors", "i", false, "go on when something can't be installed")
}

func (t *galaxyTool) roleFlags(flags *pflag.FlagSet) {
	flags.BoolVarP(&t.installer.KeepGitFolder, "keep-scm-meta", "g", false, "keep the .git folder of a role from git")
}

func (t *galaxyTool) collectionFlags(flags *pflag.FlagSet) {
	in := &t.installer
	flags.BoolVar(&in.Prereleases, "pre", false, "consider pre-releases")
	flags.BoolVarP(&in.Upgrade, "upgrade", "U", false, "move installed collections to the newest version allowed")
	flags.BoolVar(&in.Offline, "offline", false, "ask no Galaxy server")
	flags.BoolVar(&in.IgnoreSignatures, "disable-gpg-verify", false, "install even though signatures or a keyring are given")
	flags.StringVar(&t.keyring, "keyring", "", "not supported: signatures are not checked")
	flags.StringArrayVar(&t.signatures, "signature", nil, "not supported: signatures are not checked")
	flags.Bool("no-cache", false, "has no effect: nothing is cached")
	flags.Bool("clear-response-cache", false, "has no effect: nothing is cached")
}

// searchPath puts the folders of -p before the configured ones.
func (t *galaxyTool) searchPath(configured []string) (paths []string) {
	for _, list := range slices.Backward(t.paths) {
		for _, path := range filepath.SplitList(list) {
			paths = append(paths, settings.AbsolutePath(path))
		}
	}
	for _, path := range configured {
		if !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// collectionRoots includes Python's own folders, where the package `ansible` keeps its collections. A newer one that was
// installed ahead of those would take their place unasked.
func (t *galaxyTool) collectionRoots() []string { return bridge.CollectionRoots(t.settings, nil) }

// prepare readies the installer, and reads the requirements file if there is one.
func (t *galaxyTool) prepare(args []string) (wanted *galaxy.Requirements, err error) {
	if (len(args) == 0) == (t.requirements == "") {
		return nil, fmt.Errorf("You must specify either names to install or a requirements file, and not both.")
	}
	s, in := t.settings, &t.installer
	s.GalaxyIgnoreCerts, s.GalaxyTimeout = s.GalaxyIgnoreCerts || t.ignoreCerts, cmp.Or(t.timeout, s.GalaxyTimeout)
	in.Say, in.Warn, in.IgnoreSignatures = t.console.Print, t.console.Warn, in.IgnoreSignatures || s.GalaxyDisableGPG
	if in.Servers, err = galaxy.NewServers(s, t.server, t.token); err != nil || t.requirements == "" {
		return &galaxy.Requirements{}, err
	}
	return galaxy.ReadRequirements(settings.AbsolutePath(t.requirements))
}

func (t *galaxyTool) installRoles(args []string, withCollections bool) error {
	wanted, err := t.prepare(args)
	if err != nil {
		return err
	}
	for _, arg := range args {
		role, err := galaxy.ParseRole(arg)
		if err != nil {
			return err
		}
		wanted.Roles = append(wanted.Roles, role)
	}
	if len(wanted.Collections) > 0 && withCollections && t.paths != nil {
		t.console.Warn(fmt.Sprintf("The requirements file '%s' contains collections which will be ignored. "+
			"To install them, run 'ansible-galaxy collection install -r', or leave out the roles path.", t.requirements))
	}
	if !withCollections || t.paths != nil {
		wanted.Collections = nil
	}
	return t.install(wanted)
}

func (t *galaxyTool) installCollections(args []string) error {
	wanted, err := t.prepare(args)
	if err != nil {
		return err
	}
	for _, arg := range args {
		collection, err := galaxy.ParseCollection(arg)
		if err != nil {
			return err
		}
		wanted.Collections = append(wanted.Collections, collection)
	}
	wanted.Roles = nil
	return t.install(wanted)
}

func (t *galaxyTool) install(wanted *galaxy.Requirements) error {
	if len(wanted.Roles) == 0 && len(wanted.Collections) == 0 {
		t.console.Print("Skipping install, no requirements found")
	}
	if len(wanted.Roles) > 0 {
		t.console.Print("Starting galaxy role install process")
		paths := t.searchPath(t.settings.RolesPath)
		if len(paths) == 0 {
			return optionsErrorf("The roles path is empty")
		}
		if err := t.installer.InstallRoles(t.ctx, wanted.Roles, paths[0]); err != nil {
			return err
		}
	}
	if len(wanted.Collections) == 0 {
		return nil
	}
	s := t.settings
	if (cmp.Or(t.keyring, s.GalaxyKeyring) != "" || t.signatures != nil) && !t.installer.IgnoreSignatures {
		return galaxy.ErrSignatures
	}
	t.console.Print("Starting galaxy collection install process")
	paths := t.searchPath(s.CollectionsPaths)
	if len(paths) == 0 {
		return optionsErrorf("The collections path is empty")
	}
	isTarget := func(path string) bool { return galaxy.CollectionsRoot(path) == galaxy.CollectionsRoot(paths[0]) }
	if !slices.ContainsFunc(s.CollectionsPaths, isTarget) && s.GalaxyPathWarning {
		t.console.Warn(fmt.Sprintf("The specified collections path '%s' is not part of the configured Ansible collections paths. "+
			"The installed collection will not be picked up in an Ansible run, unless within a playbook-adjacent collections directory.", paths[0]))
	}
	return t.installer.InstallCollections(t.ctx, wanted.Collections, paths[0], t.collectionRoots())
}
