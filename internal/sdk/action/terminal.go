package action

import (
	"context"
	"errors"
)

// ErrNoTerminal says that nobody is there to answer a prompt.
var ErrNoTerminal = errors.New("standard input is not a terminal")

// Prompter asks the user a question. Without a terminal it gives ErrNoTerminal.
type Prompter func(ctx context.Context, prompt string, echo bool) (string, error)
