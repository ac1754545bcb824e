// Package commands holds the controller's side of running programs.
package commands

import "goplay/internal/sdk/action"

// Actions lists the family's actions.
func Actions() []*action.Action {
	return []*action.Action{scriptAction()}
}
