package connection

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"goplay/internal/py/shlex"
)

// runsOwnProgram is false where become_exe brings in another program, or flags.
func runsOwnProgram(b *Become) bool {
	return path.Base(b.Executable) == b.Method.Name() && !strings.Contains(b.Executable, " ")
}

// inheritedUnlessFlagged is the environment of a method that passes on some of its caller's, and whose flags might ask
// for a login shell.
func inheritedUnlessFlagged(b *Become) Environment {
	if runsOwnProgram(b) && b.Flags == "" {
		return FromShell
	}
	return FromLoginShell
}

type sudo struct{}

const usualSudoFlags = "-H -S -n"

func sudoPrompt(token string) string { return "[sudo via goplay, key=" + token + "] password:" }

func (sudo) Name() string { return "sudo" }

func (sudo) Wrap(b *Become, command, token string) string {
	flags := cmp.Or(b.Flags, usualSudoFlags)
	if b.Password != "" {
		flags = allowingPrompt(flags) + " -p " + shlex.Quote(sudoPrompt(token))
	}
	return b.Executable + " " + flags + " -u " + shlex.Quote(b.User) + " " + command
}

func (sudo) IsPrompt(b *Become, line, token string) bool {
	if b.Password == "" {
		return b.asksForPassword(line)
	}
	// sudo-rs wraps the prompt in one of its own: "[sudo: PROMPT] Password: ".
	return strings.Contains(line, sudoPrompt(token)) && strings.HasSuffix(strings.TrimSpace(line), ":")
}

func (sudo) Traits(b *Become) BecomeTraits {
	flags := strings.Fields(cmp.Or(b.Flags, usualSudoFlags))
	traits := BecomeTraits{
		LeavesInputAlone: b.Executable == "sudo" && b.Password == "" && slices.Contains(flags, "-n"),
		Environment:      FromLoginShell,
	}
	switch {
	case !runsOwnProgram(b):
	case hasOnlyLetters(flags, "HSn"):
		traits.Environment = FromConfiguration
	case hasOnlyLetters(flags, "HSnE"):
		traits.Environment = FromShell
	}
	return traits
}

// hasOnlyLetters reports whether each word is made of these short options.
func hasOnlyLetters(words []string, letters string) bool {
	for _, word := range words {
		options, isOption := strings.CutPrefix(word, "-")
		if !isOption || strings.Trim(options, letters) != "" {
			return false
		}
	}
	return true
}

// allowingPrompt takes sudo's -n out of its flags.
func allowingPrompt(flags string) string {
	words := strings.Fields(flags)
	for i, word := range words {
		if len(word) > 1 && word[0] == '-' && strings.Trim(word[1:], "ABbEHiKkNnPSs") == "" {
			words[i] = strings.ReplaceAll(word, "n", "")
		}
	}
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "-" || word == "--non-interactive" }), " ")
}

type su struct{}

func (su) Name() string { return "su" }

func (su) Wrap(b *Become, command, _ string) string {
	return b.Executable + " " + b.Flags + " " + shlex.Quote(b.User) + " -c " + shlex.Quote(command)
}

func (su) IsPrompt(b *Become, line, _ string) bool { return b.asksForPassword(line) }

func (su) Traits(b *Become) BecomeTraits { return BecomeTraits{Environment: inheritedUnlessFlagged(b)} }

type doas struct{}

func (doas) Name() string { return "doas" }

func (doas) Wrap(b *Become, command, _ string) string {
	flags := b.Flags
	if b.Password == "" {
		flags += " -n"
	}
	return b.Executable + " " + flags + " -u " + shlex.Quote(b.User) + " " + command
}

func (doas) IsPrompt(b *Become, line, _ string) bool { return b.asksForPassword(line) }

func (doas) Traits(b *Become) BecomeTraits {
	return BecomeTraits{NeedsTerminal: b.Password != "", Environment: inheritedUnlessFlagged(b)}
}
