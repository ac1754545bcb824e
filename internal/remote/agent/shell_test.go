package agent

import (
	"os/exec"
	"strings"
	"testing"
)

// bash itself says whether each start-up file gets as far as its echo.
func TestAStartUpFileRunsCodeUnlessAGuardComesFirst(t *testing.T) {
	for _, script := range []string{
		"",
		"# echo ran\n\n",
		"echo ran\n",
		"# If not running interactively\ncase $- in\n    *i*) ;;\n      *) return;;\nesac\necho ran\n",
		"[ -z \"$PS1\" ] && return\necho ran\n",
		"[ -z \"${PS1-}\" ] && return\necho ran\n",
		"[[ $- != *i* ]] && return\necho ran\n",
		"echo ran\n[ -z \"$PS1\" ] && return\n",
		"[ -z \"$PS1\" ] && return_later\necho ran\n",
		"case $- in *i*) return;; esac\necho ran\n",
	} {
		bash := exec.Command("bash", "-c", ". /dev/stdin; true")
		bash.Stdin, bash.Env = strings.NewReader(script), []string{}
		output, err := bash.Output()
		if err != nil {
			t.Fatal(err)
		}
		if ran := len(output) > 0; runsCode(script) != ran {
			t.Errorf("%q: bash ran it: %v", script, ran)
		}
	}
}
