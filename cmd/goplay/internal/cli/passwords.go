package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/spf13/pflag"

	"goplay/internal/format/input"
	"goplay/internal/format/settings"
)

// passwordFlags say where the passwords for connecting and for become come from.
type passwordFlags struct {
	askConnection, askBecome   bool
	connectionFile, becomeFile string
}

func (f *passwordFlags) register(flags *pflag.FlagSet) {
	flags.BoolVarP(&f.askConnection, "ask-pass", "k", false, "ask for the connection's password")
	flags.BoolVarP(&f.askBecome, "ask-become-pass", "K", false, "ask for the password for become")
	flags.StringVar(&f.connectionFile, "connection-password-file", "", "a `file` or program that gives the connection's password")
	alias(flags, "connection-password-file", "conn-pass-file")
	flags.StringVar(&f.becomeFile, "become-password-file", "", "a `file` or program that gives the password for become")
	alias(flags, "become-password-file", "become-pass-file")
}

func (f *passwordFlags) apply(s *settings.Settings) error {
	if f.askConnection && f.connectionFile != "" {
		return usageErrorf("argument --connection-password-file: not allowed with argument -k/--ask-pass")
	}
	if f.askBecome && f.becomeFile != "" {
		return usageErrorf("argument --become-password-file: not allowed with argument -K/--ask-become-pass")
	}
	s.AskPass = s.AskPass || f.askConnection
	s.AskBecomePass = s.AskBecomePass || f.askBecome
	s.ConnectionPasswordFile = cmp.Or(f.connectionFile, s.ConnectionPasswordFile)
	s.BecomePasswordFile = cmp.Or(f.becomeFile, s.BecomePasswordFile)
	return nil
}

// readPasswords asks for, or reads, the passwords that the settings call for.
func (a *app) readPasswords(ctx context.Context) (err error) {
	s := a.settings
	if s.AskPass || s.AskBecomePass {
		a.console.Flush()
	}
	becomePrompt := "BECOME password: "
	if s.AskPass {
		becomePrompt = "BECOME password[defaults to SSH password]: "
		s.RemotePassword, err = askSecret(ctx, "SSH password: ")
	} else if s.ConnectionPasswordFile != "" {
		s.RemotePassword, err = passwordFrom(ctx, s.ConnectionPasswordFile)
	}
	switch {
	case err != nil:
	case s.AskBecomePass:
		if s.BecomePassword, err = askSecret(ctx, becomePrompt); s.AskPass && s.BecomePassword == "" {
			s.BecomePassword = s.RemotePassword
		}
	case s.BecomePasswordFile != "":
		s.BecomePassword, err = passwordFrom(ctx, s.BecomePasswordFile)
	}
	return err
}

// passwordFrom reads a file, or runs it if it is executable. "-" is standard input.
func passwordFrom(ctx context.Context, name string) (string, error) {
	path := settings.AbsolutePath(name)
	info, err := os.Stat(path)
	var content []byte
	switch {
	case name == "-":
		content, err = input.Read(os.Stdin)
	case err != nil:
		return "", fmt.Errorf("The password file %s was not found", path)
	case info.Mode()&0o111 != 0:
		script := exec.CommandContext(ctx, path)
		script.Stdin, script.Stderr = os.Stdin, os.Stderr
		if content, err = input.Output(script); err != nil {
			return "", fmt.Errorf("The password script %s returned an error: %w", path, err)
		}
	default:
		content, err = input.ReadFile(path)
		content = []byte(strings.TrimSpace(strings.TrimPrefix(string(content), "\ufeff")))
	}
	if err != nil {
		return "", fmt.Errorf("Could not read password file %s: %w", path, err)
	}
	password := strings.Trim(string(content), "\r\n")
	if password == "" {
		return "", fmt.Errorf("Empty password was provided from file (%s)", path)
	}
	return password, nil
}
