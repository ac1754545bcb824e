package cli

import (
	"slices"

	"github.com/spf13/pflag"

	"goplay/internal/format/vault"
)

// vaultFlags say where the vault passwords come from.
type vaultFlags struct {
	ids, files []string
	ask        bool
}

func (f *vaultFlags) register(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.ids, "vault-id", nil, "a vault password's `[label@]source`: a file, a program or \"prompt\" (repeatable)")
	flags.StringArrayVar(&f.files, "vault-password-file", nil, "a `file` or program that gives a vault password (repeatable)")
	alias(flags, "vault-password-file", "vault-pass-file")
	flags.BoolVarP(&f.ask, "ask-vault-password", "J", false, "ask for a vault password")
	alias(flags, "ask-vault-password", "ask-vault-pass")
}

// sources joins the flags to the settings.
func (f *vaultFlags) sources(a *app) (vault.Sources, error) {
	s := a.settings
	sources := vault.Sources{
		IDs: slices.Concat(s.VaultIdentities, f.ids), Files: f.files, Ask: f.ask || s.AskVaultPass,
		DefaultID: s.VaultIdentity, Warn: a.console.Warn,
		Prompt: func(text string) (string, error) {
			a.console.Flush()
			return askSecret(a.ctx, text)
		},
	}
	if s.VaultPasswordFile != "" {
		sources.Files = append(slices.Clip(f.files), s.VaultPasswordFile)
	}
	if f.ask && f.files != nil {
		return sources, usageErrorf("argument --vault-password-file: not allowed with argument -J/--ask-vault-password")
	}
	return sources, nil
}

func (f *vaultFlags) keyring(a *app) (*vault.Keyring, error) {
	sources, err := f.sources(a)
	if err != nil {
		return nil, err
	}
	return a.loadKeyring(sources)
}

// readKeyring asks for the vault passwords once, however often the command loads its inventory.
func (a *app) readKeyring(vaults *vaultFlags) (err error) {
	if a.keyring == nil {
		a.keyring, err = vaults.keyring(a)
	}
	return err
}

func (a *app) loadKeyring(sources vault.Sources) (*vault.Keyring, error) {
	secrets, err := sources.Load()
	return &vault.Keyring{Secrets: secrets, MatchID: a.settings.VaultIDMatch}, err
}
