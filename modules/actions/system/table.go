// Package system holds the controller's side of gathering facts, managing services and rebooting.
package system

import "goplay/internal/sdk/action"

// Actions lists the family's actions.
func Actions() []*action.Action {
	return []*action.Action{gatherFactsAction(), packageAction(), rebootAction(), serviceAction()}
}
