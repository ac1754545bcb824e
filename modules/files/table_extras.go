//go:build !noextras

package files

import "goplay/internal/sdk/module"

// ExtraModules lists those that the agent's core leaves out.
func ExtraModules() []*module.Module {
	return []*module.Module{aclModule(), archiveModule(), assembleModule(), unarchiveModule()}
}
