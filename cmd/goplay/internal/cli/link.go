package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"goplay/internal/base/diag"
)

func linkCommand() *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use:   "link DIR",
		Short: "Make links named ansible-playbook, ansible and so on that lead to goplay",
		Args:  cobra.ExactArgs(1),
		RunE:  func(_ *cobra.Command, args []string) error { return link(args[0], force) },
	}
	cmd.Flags().BoolVar(&force, "force", false, "replace what has one of those names already")
	return cmd
}

func link(folder string, force bool) error {
	executable, err := os.Executable()
	if err != nil {
		return err
	}
	ours, err := os.Stat(executable)
	if err != nil {
		return err
	}
	// Every name is checked first, so that a refusal leaves no mixture of goplay and Ansible.
	var wanted []string
	for _, c := range commands() {
		path := filepath.Join(folder, c.alias)
		if existing, err := os.Stat(path); c.alias == "" || err == nil && os.SameFile(existing, ours) {
			continue
		}
		if _, err := os.Lstat(path); err == nil && !force {
			return diag.Errorf(diag.Pos{}, "%s exists, and is not goplay", path).WithHint("Choose another folder, or replace it with --force.")
		}
		wanted = append(wanted, path)
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	for _, path := range wanted {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err := os.Symlink(executable, path); err != nil {
			return err
		}
		fmt.Println(path, "->", executable)
	}
	return nil
}
