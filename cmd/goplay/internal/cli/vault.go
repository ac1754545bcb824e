package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/internal/format/input"
	"goplay/internal/format/vault"
	"goplay/internal/py/shlex"
)

// vaultTool is the state of one of the vault commands.
type vaultTool struct {
	*app
	vaultFlags
	stringFlags
	output, encryptID string
	newID, newFile    string
	skipTTYCheck      bool
}

func vaultCommand() *cobra.Command {
	t := &vaultTool{}
	root := &cobra.Command{Use: "vault", Short: "Encrypt and decrypt files and values, as ansible-vault does"}
	add := func(use, short string, args cobra.PositionalArgs, run func([]string) error, options ...func(*pflag.FlagSet)) {
		cmd := &cobra.Command{Use: use, Short: short, Args: args, RunE: func(cmd *cobra.Command, args []string) (err error) {
			if t.app, err = newApp(cmd); err != nil {
				return err
			}
			return run(args)
		}}
		for _, register := range append(options, t.vaultFlags.register) {
			register(cmd.Flags())
		}
		root.AddCommand(cmd)
	}
	output := func(flags *pflag.FlagSet) {
		flags.StringVar(&t.output, "output", "", "write to this `file` instead; - is standard output")
	}
	encryptID := func(flags *pflag.FlagSet) {
		flags.StringVar(&t.encryptID, "encrypt-vault-id", "", "the `label` of the password to encrypt with, when there are several")
	}
	add("create FILE", "Write a new encrypted file in an editor", cobra.ExactArgs(1), t.create, encryptID, func(flags *pflag.FlagSet) {
		flags.BoolVar(&t.skipTTYCheck, "skip-tty-check", false, "open the editor even without a terminal")
	})
	add("edit FILE...", "Change encrypted files in an editor", cobra.MinimumNArgs(1), t.edit, encryptID)
	add("view FILE...", "Show encrypted files", cobra.MinimumNArgs(1), t.view)
	add("encrypt [FILE...]", "Encrypt files, or standard input", cobra.ArbitraryArgs, t.encrypt, output, encryptID)
	add("decrypt [FILE...]", "Decrypt files, or standard input", cobra.ArbitraryArgs, t.decrypt, output)
	add("encrypt_string [TEXT...]", "Encrypt values for a YAML file", cobra.ArbitraryArgs, t.encryptStrings,
		output, encryptID, t.stringFlags.register)
	add("rekey FILE...", "Give encrypted files a new password", cobra.MinimumNArgs(1), t.rekey, encryptID, func(flags *pflag.FlagSet) {
		flags.StringVar(&t.newID, "new-vault-id", "", "the new password's `[label@]source`")
		flags.StringVar(&t.newFile, "new-vault-password-file", "", "a `file` or program that gives the new password")
	})
	return root
}

// optionsErrorf is a mistake in how options are combined, which Ansible ends with a code of its own.
func optionsErrorf(format string, args ...any) error {
	return diag.Errorf(diag.Pos{}, format, args...).WithExit(diag.ExitOptions)
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// keys prompts if no source of passwords was named.
func (t *vaultTool) keys(choosing bool) (*vault.Keyring, error) {
	sources, err := t.sources(t.app)
	if err != nil {
		return nil, err
	}
	sources.AskIfNone, sources.New = true, choosing
	return t.loadKeyring(sources)
}

// chosenSecret returns the secret that --encrypt-vault-id names, or else the first.
func (t *vaultTool) chosenSecret(secrets []vault.Secret) (vault.Secret, error) {
	id := cmp.Or(t.encryptID, t.settings.VaultEncryptIdentity, secrets[0].ID)
	if i := slices.IndexFunc(secrets, func(s vault.Secret) bool { return s.ID == id }); i >= 0 {
		return secrets[i], nil
	}
	return vault.Secret{}, fmt.Errorf("Did not find a match for --encrypt-vault-id=%s in the known vault-ids %s",
		id, value.Repr(value.From(secretIDs(secrets))))
}

func secretIDs(secrets []vault.Secret) (ids []string) {
	for _, secret := range secrets {
		ids = append(ids, secret.ID)
	}
	return ids
}

// sealingSecret is the secret for something that is not encrypted yet.
func (t *vaultTool) sealingSecret() (vault.Secret, error) {
	keys, err := t.keys(true)
	if err != nil {
		return vault.Secret{}, err
	}
	if len(keys.Secrets) > 1 && t.encryptID == "" && t.settings.VaultEncryptIdentity == "" {
		return vault.Secret{}, optionsErrorf("The vault-ids %s are available to encrypt. Specify the vault-id to encrypt with --encrypt-vault-id",
			strings.Join(secretIDs(keys.Secrets), ","))
	}
	return t.chosenSecret(keys.Secrets)
}

func (t *vaultTool) seal(plaintext []byte, secret vault.Secret) ([]byte, error) {
	if vault.IsEncrypted(plaintext) {
		return nil, errors.New("input is already encrypted")
	}
	return vault.Encrypt(plaintext, secret, t.settings.VaultEncryptSalt)
}

func readVaultInput(path string) (content []byte, err error) {
	if path == "-" {
		return input.Read(os.Stdin)
	}
	if content, err = input.ReadFile(path); err != nil {
		return nil, fmt.Errorf("Unable to read source file (%s): %w", path, err)
	}
	return content, nil
}

func openVault(keys *vault.Keyring, path string) ([]byte, vault.Secret, error) {
	content, err := readVaultInput(path)
	if err != nil {
		return nil, vault.Secret{}, err
	}
	plaintext, secret, err := keys.Open(content)
	if err != nil {
		err = fmt.Errorf("%w for %s", err, path)
	}
	return plaintext, secret, err
}

// note speaks to a person, and never on standard output, where the data goes.
func (t *vaultTool) note(text string) {
	t.console.Flush()
	fmt.Fprintln(os.Stderr, text)
}

func (t *vaultTool) write(rewrites ...vault.Rewrite) error {
	t.console.Flush()
	for _, rewrite := range rewrites {
		if rewrite.Path == "-" {
			if _, err := os.Stdout.Write(rewrite.Content); err != nil {
				return err
			}
		}
	}
	return vault.WriteAll(slices.DeleteFunc(rewrites, func(r vault.Rewrite) bool { return r.Path == "-" })...)
}

// transform changes no file unless it can change them all. Each is written in the manner of `how`.
func (t *vaultTool) transform(paths []string, how vault.Rewrite, change func(path string) ([]byte, error)) error {
	if t.output != "" && len(paths) > 1 {
		return optionsErrorf("At most one input file may be used with the --output option")
	}
	if len(paths) == 0 {
		if paths = []string{"-"}; isTerminal(os.Stdin) {
			t.note("Reading input from stdin (ctrl-d to end it)")
		}
	}
	rewrites := make([]vault.Rewrite, len(paths))
	for i, path := range paths {
		content, err := change(path)
		if err = cmp.Or(err, t.ctx.Err()); err != nil {
			return err
		}
		rewrites[i] = how
		rewrites[i].Path, rewrites[i].Content = cmp.Or(t.output, path), content
	}
	return t.write(rewrites...)
}

func (t *vaultTool) encrypt(paths []string) error {
	secret, err := t.sealingSecret()
	if err != nil {
		return err
	}
	err = t.transform(paths, vault.Rewrite{Wipe: true}, func(path string) ([]byte, error) {
		plaintext, err := readVaultInput(path)
		if err != nil {
			return nil, err
		}
		return t.seal(plaintext, secret)
	})
	if err == nil && isTerminal(os.Stdout) {
		t.note("Encryption successful")
	}
	return err
}

func (t *vaultTool) decrypt(paths []string) error {
	keys, err := t.keys(false)
	if err != nil {
		return err
	}
	err = t.transform(paths, vault.Rewrite{}, func(path string) ([]byte, error) {
		plaintext, _, err := openVault(keys, path)
		return plaintext, err
	})
	if err == nil && isTerminal(os.Stdout) {
		t.note("Decryption successful")
	}
	return err
}

func (t *vaultTool) rekey(paths []string) error {
	if t.newID != "" && t.newFile != "" {
		return usageErrorf("argument --new-vault-password-file: not allowed with argument --new-vault-id")
	}
	keys, err := t.keys(false)
	if err != nil {
		return err
	}
	secret, err := t.newSecret()
	if err != nil {
		return err
	}
	err = t.transform(paths, vault.Rewrite{KeepMode: true}, func(path string) ([]byte, error) {
		plaintext, _, err := openVault(keys, path)
		if err != nil {
			return nil, err
		}
		return vault.Encrypt(plaintext, secret, t.settings.VaultEncryptSalt)
	})
	if err == nil {
		t.note("Rekey successful")
	}
	return err
}

// newSecret never comes from the configured password file, which holds the old password.
func (t *vaultTool) newSecret() (vault.Secret, error) {
	sources, err := t.sources(t.app)
	if err != nil {
		return vault.Secret{}, err
	}
	sources.IDs, sources.Files, sources.Ask, sources.AskIfNone, sources.New = nil, nil, false, true, true
	if t.encryptID != "" || t.settings.VaultEncryptIdentity != "" {
		sources.IDs = slices.Clone(t.settings.VaultIdentities)
	}
	if t.newID != "" {
		sources.IDs = append(sources.IDs, t.newID)
	} else if t.newFile != "" {
		sources.Files = []string{t.newFile}
	}
	secrets, err := sources.Load()
	if err != nil {
		return vault.Secret{}, err
	}
	return t.chosenSecret(secrets)
}

func (t *vaultTool) view(paths []string) error {
	keys, err := t.keys(false)
	if err != nil {
		return err
	}
	for _, path := range paths {
		plaintext, _, err := openVault(keys, path)
		if err != nil {
			return err
		}
		text := strings.TrimSuffix(string(plaintext), "\n") + "\n"
		if t.console.Flush(); !isTerminal(os.Stdout) || !t.page(text) {
			if _, err := os.Stdout.WriteString(text); err != nil { // not the console, which also writes the log
				return err
			}
		}
	}
	return nil
}

func (t *vaultTool) page(text string) (shown bool) {
	pager := exec.Command("/bin/sh", "-c", t.settings.Pager)
	pager.Stdin, pager.Stdout, pager.Stderr = strings.NewReader(text), os.Stdout, os.Stderr
	pager.Env = append([]string{"LESS=FRSX"}, os.Environ()...)
	return t.settings.Pager != "" && pager.Run() == nil
}

func (t *vaultTool) runEditor(edit vault.Edit) (err error) {
	if edit.Editor, err = shlex.Split(t.settings.Editor); err != nil || len(edit.Editor) == 0 {
		return fmt.Errorf("the editor %q is not a command", t.settings.Editor)
	}
	edit.Salt = t.settings.VaultEncryptSalt
	t.console.Flush()
	if err = edit.Run(t.ctx); err != nil && t.ctx.Err() != nil {
		t.console.Error(err) // it may name the file that holds the edit, and an interrupt hides errors
	}
	return err
}

func (t *vaultTool) create(paths []string) error {
	secret, err := t.sealingSecret()
	if err != nil {
		return err
	}
	if !t.skipTTYCheck && !isTerminal(os.Stdout) {
		return optionsErrorf("not a tty, editor cannot be opened")
	}
	if _, err := os.Lstat(paths[0]); err == nil {
		return fmt.Errorf("%s exists, please use 'edit' instead", paths[0])
	}
	if err := os.MkdirAll(filepath.Dir(paths[0]), 0o777); err != nil {
		return err
	}
	return t.runEditor(vault.Edit{Path: paths[0], Secret: secret, Always: true})
}

func (t *vaultTool) edit(paths []string) error {
	keys, err := t.keys(false)
	if err != nil {
		return err
	}
	for _, path := range paths {
		edit := vault.Edit{Path: path, Always: t.encryptID != ""}
		if edit.Plaintext, edit.Secret, err = openVault(keys, path); err == nil && t.encryptID != "" {
			edit.Secret, err = t.chosenSecret(keys.Secrets)
		}
		if err != nil {
			return err
		}
		if err := t.runEditor(edit); err != nil {
			return err
		}
	}
	return nil
}
