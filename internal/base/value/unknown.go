package value

import "strconv"

// Unknown is what a variable holds in a plan, when the task that sets it could not be decided. Reading it is an error
// that neither `default` nor `is defined` absorbs, since either would be a guess.
type Unknown struct{ Task string }

func (u *Unknown) Error() string {
	return "it depends on the unknown result of " + strconv.Quote(u.Task)
}
