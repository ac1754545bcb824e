package datafile

import "goplay/internal/base/value"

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
