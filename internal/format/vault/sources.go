package vault

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"goplay/internal/format/input"
	"goplay/internal/format/settings"
)

// Sources say where passwords come from. They are read in the order of the fields.
type Sources struct {
	// IDs are "label@source" or "source". A source is "prompt", a file, or a program that prints the password.
	IDs   []string
	Files []string
	Ask   bool
	// AskIfNone prompts when there is no other source.
	AskIfNone bool
	// New says that the passwords are being chosen, so a prompt asks twice.
	New bool

	DefaultID string
	Prompt    func(text string) (string, error)
	Warn      func(string)
}

const plainPrompt = "prompt_ask_vault_pass"

// Load reads every source. A file or program that fails is only a warning if another source works.
func (s Sources) Load() ([]Secret, error) {
	defaultID := cmp.Or(s.DefaultID, DefaultID)
	ids := s.IDs[:len(s.IDs):len(s.IDs)]
	for _, file := range s.Files {
		ids = append(ids, defaultID+"@"+file)
	}
	if s.Ask || s.AskIfNone && len(ids) == 0 {
		ids = append(ids, plainPrompt)
	}
	var secrets []Secret
	var failure error
	for _, id := range ids {
		label, from, labelled := strings.Cut(id, "@")
		if !labelled {
			label, from = "", id
		}
		secret := Secret{ID: cmp.Or(label, defaultID)}
		var err error
		if from == "prompt" || from == plainPrompt {
			if secret.Password, err = s.ask(secret.ID, from == plainPrompt); err != nil {
				return nil, err
			}
		} else if secret.Password, err = readPassword(settings.AbsolutePath(from), label, secrets); err != nil {
			stage := "in vault password file loading"
			if _, missing := os.Stat(settings.AbsolutePath(from)); missing != nil {
				stage = "getting vault password file"
			}
			s.Warn(fmt.Sprintf("Error %s (%s): %s", stage, secret.ID, err))
			failure = err
			continue
		}
		secrets = append(secrets, secret)
	}
	if len(secrets) == 0 {
		return nil, failure
	}
	return secrets, nil
}

func (s Sources) ask(id string, plain bool) (string, error) {
	var prompts []string
	switch {
	case s.New && plain:
		prompts = []string{"New Vault password: ", "Confirm New Vault password: "}
	case s.New:
		prompts = []string{"New vault password (" + id + "): ", "Confirm new vault password (" + id + "): "}
	case plain:
		prompts = []string{"Vault password: "}
	default:
		prompts = []string{"Vault password (" + id + "): "}
	}
	password := ""
	for i, prompt := range prompts {
		answer, err := s.Prompt(prompt)
		switch answer = trimSpace(answer); {
		case err != nil:
			return "", fmt.Errorf("no password was given for the vault id %s: %w", id, err)
		case answer == "":
			return "", errEmptyPassword
		case i > 0 && answer != password:
			return "", errors.New("Passwords do not match")
		}
		password = answer
	}
	return password, nil
}

var errEmptyPassword = errors.New("Invalid vault password was provided")

// trimSpace trims only ASCII's white space, as Ansible does. Any other is part of the password.
func trimSpace(text string) string { return strings.Trim(text, " \t\n\r\v\f") }

// readPassword reads a file, which may itself be a vault that an earlier secret opens, or runs it if it is a program.
func readPassword(path, label string, earlier []Secret) (string, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("The vault password file %s was not found", path)
	}
	if err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
		return runPasswordScript(path, label)
	}
	content, err := input.ReadFile(path)
	if err == nil && IsEncrypted(content) {
		content, _, err = (&Keyring{Secrets: earlier}).Open(content)
		content = bytes.Trim(content, "\r\n")
	} else {
		content = []byte(trimSpace(string(content)))
	}
	if err != nil {
		return "", fmt.Errorf("Could not read vault password file %s: %w", path, err)
	}
	if len(content) == 0 {
		return "", fmt.Errorf("%w from file (%s)", errEmptyPassword, path)
	}
	return string(content), nil
}

// runPasswordScript tells a program which id is wanted if its name ends in -client.
func runPasswordScript(path, label string) (string, error) {
	const unknownID = 2 // a client's exit code
	command := exec.Command(path)
	command.Stdin, command.Stderr = os.Stdin, os.Stderr
	isClient := strings.HasSuffix(strings.TrimSuffix(path, filepath.Ext(path)), "-client")
	if isClient && label != "" {
		command.Args = append(command.Args, "--vault-id", label)
	}
	output, err := input.Output(command)
	password := strings.Trim(string(output), "\r\n")
	switch exit, ran := errors.AsType[*exec.ExitError](err); {
	case ran && isClient && exit.ExitCode() == unknownID:
		return "", fmt.Errorf("Vault password client script %s did not find a secret for vault-id=%s", path, label)
	case ran:
		return "", fmt.Errorf("Vault password script %s returned non-zero (%d)", path, exit.ExitCode())
	case err != nil:
		return "", fmt.Errorf("Problem running vault password script %s (%w). If this is not a script, remove the executable bit from the file.", path, err)
	case password == "":
		return "", fmt.Errorf("%w from script (%s)", errEmptyPassword, path)
	}
	return password, nil
}
