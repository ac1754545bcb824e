// Package datafile loads the user's JSON and YAML files, encrypted or not.
package datafile

import (
	"bytes"
	"errors"
	"io/fs"
	"strings"
	"sync"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/internal/format/input"
	"goplay/internal/format/vault"
	"goplay/internal/format/yaml"
)

// Loader reads files as trusted data. It is safe for concurrent use, and what it returns is shared: never change it.
type Loader struct {
	// RefuseDuplicateKeys and IgnoreDuplicateKeys replace the warning. Set them before the first use.
	RefuseDuplicateKeys, IgnoreDuplicateKeys bool
	// Unsettled gives the error of Settled. A plan replaces it, also before the first use.
	Unsettled func(path string) error

	keys   *vault.Keyring
	warn   func(diag.Pos, string)
	mu     sync.Mutex
	parsed map[string]*parse // by file

	read, vaults, vaultVariables sync.Map
}

// parse remembers a file's last content, since a play may rewrite a file and then read it again.
type parse struct {
	content string
	result  func() (value.Value, error)
}

// NewLoader makes a loader. Either argument may be nil.
func NewLoader(keys *vault.Keyring, warn func(diag.Pos, string)) *Loader {
	return &Loader{keys: keys, warn: warn, parsed: map[string]*parse{}, Unsettled: func(string) error { return nil }}
}

// Keyring returns the run's vault secrets.
func (l *Loader) Keyring() *vault.Keyring { return l.keys }

// Settled gives an error if a plan has an earlier task change the file, or one that the folder or pattern covers.
// The disk then doesn't show what the run would find.
func (l *Loader) Settled(path string) error {
	if l == nil {
		return nil
	}
	return l.Unsettled(path)
}

// Read returns a file's content, decrypted if it is a vault. A missing file gives an error that is fs.ErrNotExist.
func (l *Loader) Read(path string) (content []byte, wasVault bool, err error) {
	if err := l.Settled(path); err != nil {
		return nil, false, err
	}
	content, err = input.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, false, &diag.Error{Kind: diag.MissingInput, Cause: err, Message: "Unable to retrieve file contents\nCould not find or access '" + path + "'"}
	}
	if err != nil {
		return nil, false, diag.Syntaxf(diag.Pos{}, "an error occurred while trying to read the file '%s': %w", path, err)
	}
	l.read.LoadOrStore(path, true)
	if !vault.IsEncrypted(content) {
		return content, false, nil
	}
	plaintext, err := l.keys.Decrypt(string(content))
	if errors.Is(err, vault.ErrNoSecrets) {
		return nil, true, diag.Errorf(diag.Pos{File: path}, "%w", err).WithHint("Give --vault-password-file, --vault-id or --ask-vault-pass.")
	}
	if err != nil {
		return nil, true, diag.Errorf(diag.Pos{}, "%w on %s", err, path)
	}
	l.vaults.Store(path, true)
	return []byte(plaintext), true, nil
}

// PathsRead lists the files that Read has read.
func (l *Loader) PathsRead() (paths []string) {
	for path := range l.read.Range {
		paths = append(paths, path.(string))
	}
	return paths
}

// Load reads and parses a JSON or YAML file.
func (l *Loader) Load(path string) (v value.Value, wasVault bool, err error) {
	content, wasVault, err := l.Read(path)
	if err != nil {
		return nil, wasVault, err
	}
	l.mu.Lock()
	cached := l.parsed[path]
	if cached == nil || cached.content != string(content) {
		cached = &parse{string(content), sync.OnceValues(func() (value.Value, error) { return l.Parse(content, path) })}
		l.parsed[path] = cached
	}
	l.mu.Unlock()
	if v, err = cached.result(); wasVault {
		l.noteVaultVariables(v)
	}
	return v, wasVault, err
}

// Parse reads text as JSON, or else as YAML. The order matters: 1e3 is a number only in JSON.
func (l *Loader) Parse(text []byte, file string) (value.Value, error) {
	v, jsonErr := l.ParseJSON(text, file)
	if jsonErr == nil {
		return v, nil
	}
	options := yaml.Options{File: file, Trusted: true, Vault: l.keys.Decrypt, RefuseDuplicates: l.RefuseDuplicateKeys}
	if !l.IgnoreDuplicateKeys {
		options.Warn = l.warn
	}
	v, err := yaml.Parse(text, options)
	if err != nil && (strings.HasSuffix(file, ".json") || bytes.HasPrefix(bytes.TrimSpace(text), []byte("{"))) {
		err = diag.Syntaxf(diag.Pos{}, "We were unable to read either as JSON nor YAML, these are the errors we got from each:\n"+
			"JSON: %s\n\n%w", jsonErr.Error(), err)
	}
	return v, err
}
