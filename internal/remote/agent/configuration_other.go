//go:build !linux

package agent

// configuration can be watched only on Linux.
type configuration struct{}

func newConfiguration() *configuration { return nil }

func (*configuration) isUntouched() bool { return false }
