package datafile

import (
	"maps"
	"os"

	"goplay/internal/base/value"
)

// IsVault reports whether a file was a vault when it was read.
func (l *Loader) IsVault(path string) bool {
	_, is := l.vaults.Load(path)
	return is
}

// IsVaultVariable reports whether a vault that has been loaded defines the name. A number has no position to tell by.
func (l *Loader) IsVaultVariable(name string) bool {
	_, is := l.vaultVariables.Load(name)
	return is
}

func (l *Loader) noteVaultVariables(loaded value.Value) {
	variables, _ := loaded.(*value.Dict)
	for name := range variables.Named() {
		l.vaultVariables.Store(name, true)
	}
}

// Secrets returns the text of all that is encrypted in the files read so far, whether or not anything has used it:
// each value of a vault with variables, each !vault value, and the whole of any other vault. What can't be opened is
// left out.
func (l *Loader) Secrets() (texts []string) {
	l.mu.Lock()
	parsed := maps.Clone(l.parsed)
	l.mu.Unlock()
	for path, file := range parsed {
		data, _ := file.result()
		isVault := l.IsVault(path)
		if !isVault && value.Inspect(data)&value.HoldsVault == 0 {
			continue
		}
		value.MapLeaves(data, false, func(leaf value.Value) value.Value {
			if _, encrypted := leaf.(*value.Vaulted); encrypted || isVault {
				texts = append(texts, value.Str(leaf))
			}
			return leaf
		})
	}
	for path := range l.vaults.Range {
		if parsed[path.(string)] != nil {
			continue
		}
		// It is read again, so that a run needn't keep the plaintext of every file that it copies.
		if content, err := os.ReadFile(path.(string)); err == nil {
			plaintext, _ := l.keys.Decrypt(string(content))
			texts = append(texts, plaintext)
		}
	}
	return texts
}
