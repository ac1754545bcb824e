package value

import (
	"strconv"
	"strings"
)

// Unknown is what a variable holds in a plan, when the task that sets it could not be decided. Reading it is an error
// that neither `default` nor `is defined` absorbs, since either would be a guess.
type Unknown struct{ Task string }

const unknownPrefix = "it depends on the unknown result of "

func (u *Unknown) Error() string { return unknownPrefix + strconv.Quote(u.Task) }

// UnknownIn finds the Unknown that a message tells of, or gives nil. Messages are all that some failures keep.
func UnknownIn(message string) *Unknown {
	_, rest, found := strings.Cut(message, unknownPrefix)
	if !found {
		return nil
	}
	quoted, _ := strconv.QuotedPrefix(rest) // a message that was cut short still tells of one
	task, _ := strconv.Unquote(quoted)
	return &Unknown{Task: task}
}
