package cli

import (
	"fmt"

	"github.com/spf13/pflag"

	"goplay/cmd/goplay/internal/galaxy"
	"goplay/internal/format/settings"
)

// authorFlags are those of the galaxy commands that make content.
type authorFlags struct {
	folder, roleType string
	force            bool
}

func (t *galaxyTool) initFlags(flags *pflag.FlagSet) {
	flags.StringVar(&t.author.folder, "init-path", ".", "the `folder` in which to make it")
	flags.BoolVarP(&t.author.force, "force", "f", false, "delete all that is there under that name")
}

func (t *galaxyTool) roleInitFlags(flags *pflag.FlagSet) {
	flags.StringVar(&t.author.roleType, "type", "default", "the installed Ansible makes any `kind` of role but the default")
	flags.Bool("offline", false, "has no effect: no server is asked")
}

func (t *galaxyTool) buildFlags(flags *pflag.FlagSet) {
	flags.StringVar(&t.author.folder, "output-path", ".", "the `folder` for the archive")
	flags.BoolVarP(&t.author.force, "force", "f", false, "replace an archive of that name")
}

func (t *galaxyTool) initRole(args []string) error {
	if skeleton, _, _ := t.settings.Lookup("GALAXY_ROLE_SKELETON"); skeleton != nil {
		return needsAnsible(t.cmd, "the setting role_skeleton")
	}
	if t.author.roleType != "default" {
		return needsAnsible(t.cmd, "a role of the type "+t.author.roleType)
	}
	return t.initialize("Role", args, galaxy.NewRole)
}

func (t *galaxyTool) initCollection(args []string) error {
	if skeleton, _, _ := t.settings.Lookup("GALAXY_COLLECTION_SKELETON"); skeleton != nil {
		return needsAnsible(t.cmd, "the setting collection_skeleton")
	}
	return t.initialize("Collection", args, galaxy.NewCollection)
}

func (t *galaxyTool) initialize(kind string, args []string, create func(folder, name string, force bool) error) error {
	if len(args) != 1 {
		return usageErrorf("one name is required")
	}
	if err := create(t.author.folder, args[0], t.author.force); err != nil {
		return err
	}
	t.console.Print(fmt.Sprintf("- %s %s was created successfully", kind, args[0]))
	return nil
}

func (t *galaxyTool) buildCollections(sources []string) error {
	if len(sources) == 0 {
		sources = []string{"."}
	}
	packer := galaxy.Packer{Folder: settings.AbsolutePath(t.author.folder), Force: t.author.force, Say: t.console.Print, Warn: t.console.Warn}
	for _, source := range sources {
		if err := packer.Pack(settings.AbsolutePath(source)); err != nil {
			return err
		}
	}
	return nil
}
