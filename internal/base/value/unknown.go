package value

import "strconv"

// Unknown is what a variable holds in a plan, when the task that sets it could not be decided, and in a resumed run
// when the journal has not kept it. Reading it is an error that neither `default` nor `is defined` absorbs, since
// either would be a guess.
type Unknown struct {
	Task string
	// Message, if set, is the whole of the error's text.
	Message string
}

func (u *Unknown) Error() string {
	if u.Message != "" {
		return u.Message
	}
	return "it depends on the unknown result of " + strconv.Quote(u.Task)
}

// KnownItem gives what a lookup found as a Mapping's Item does, for which an Unknown is an error.
func KnownItem(v Value, found bool) (Value, bool, error) {
	if unknown, ok := v.(*Unknown); ok {
		return nil, true, unknown
	}
	return v, found, nil
}
