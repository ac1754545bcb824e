package event

import "github.com/google/uuid"

// NewID returns an identifier for a play, a role or a task.
func NewID() string { return uuid.NewString() }
