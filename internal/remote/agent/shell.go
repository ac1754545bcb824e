package agent

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// interactiveGuards end a start-up file at once in a shell that only runs a command. Their spaces are left out.
var interactiveGuards = []string{
	`case$-in*i*);;*)return;;esac`,
	`[-z"$PS1"]&&return`,
	`[-z"${PS1-}"]&&return`,
	`[[$-!=*i*]]&&return`,
}

// shellRanNothing is true only if the user's shell, as sshd starts it for a command, is sure to run no start-up code.
func shellRanNothing() bool {
	if os.Getenv("SSH_ORIGINAL_COMMAND") != "" || os.Getenv("BASH_ENV") != "" {
		return false
	}
	switch filepath.Base(os.Getenv("SHELL")) {
	case "sh", "dash", "ash":
		return true
	case "bash":
		files := []string{"/etc/bash.bashrc", "/etc/bash/bashrc", filepath.Join(os.Getenv("HOME"), ".bashrc")}
		return !slices.ContainsFunc(files, fileRunsCode)
	}
	return false
}

func fileRunsCode(path string) bool {
	content, err := os.ReadFile(path)
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist)
	}
	return runsCode(string(content))
}

// runsCode is false for a script that has only comments, or nothing else before a line that ends in a guard.
func runsCode(script string) bool {
	const longerThanAnyGuard = 64
	code := ""
	for line := range strings.Lines(script) {
		if strings.HasPrefix(strings.TrimSpace(line), "#") {
			continue
		}
		code += strings.Join(strings.Fields(line), "")
		if slices.Contains(interactiveGuards, code) {
			return false
		}
		if len(code) > longerThanAnyGuard {
			break
		}
	}
	return code != ""
}
