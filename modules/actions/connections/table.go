// Package connections holds the actions that work on the connection itself.
package connections

import "goplay/internal/sdk/action"

// Actions lists the family.
func Actions() []*action.Action {
	return []*action.Action{asyncStatus(), raw(), waitForConnection()}
}
