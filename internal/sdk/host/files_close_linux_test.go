package host

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func TestScriptRunsAtOnceWhileOtherTasksStartPrograms(t *testing.T) {
	folder, machine := t.TempDir(), Local(Options{})
	executable := WriteOptions{Prepare: func(temporary string) error { return machine.Chmod(temporary, 0o700) }}
	var tasks sync.WaitGroup
	for task := range 12 {
		tasks.Go(func() {
			script := filepath.Join(folder, fmt.Sprint(task))
			for range 20 {
				if err := machine.WriteFile(script, strings.NewReader("#!/bin/sh\n"), executable); err != nil {
					t.Error(err)
				}
				// Unlike Run, os/exec doesn't try again, and neither does a shell.
				if err := exec.Command(script).Run(); err != nil {
					t.Error(err)
				}
			}
		})
	}
	tasks.Wait()
}
