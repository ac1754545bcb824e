package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"goplay/internal/sdk/action"
)

// askTerminal is an action.Prompter.
func askTerminal(ctx context.Context, prompt string, echo bool) (string, error) {
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return "", action.ErrNoTerminal
	}
	return ask(ctx, os.Stdin, os.Stdout, prompt, echo)
}

// askSecret asks on the controlling terminal, and reads standard input where there is none, as Python's getpass does.
func askSecret(ctx context.Context, prompt string) (string, error) {
	if tty, err := os.OpenFile("/dev/tty", os.O_RDWR, 0); err == nil {
		defer tty.Close()
		return ask(ctx, tty, tty, prompt, false)
	}
	return ask(ctx, os.Stdin, os.Stderr, prompt, false)
}

func ask(ctx context.Context, in, out *os.File, prompt string, echo bool) (string, error) {
	if !echo {
		defer fmt.Fprintln(out)
		// Before the prompt appears, or a quick answer would show.
		defer hideTyping(in)()
	}
	fmt.Fprint(out, prompt)
	answer, err := readLine(ctx, int(in.Fd()))
	if errors.Is(err, io.EOF) {
		return "", fmt.Errorf("no answer to the prompt %q: %w", strings.TrimSpace(prompt), err)
	}
	return answer, err
}
