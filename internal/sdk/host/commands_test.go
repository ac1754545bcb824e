package host

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

func shell(line string) Command { return Command{Argv: []string{"sh", "-c", line}} }

type writerFunc func([]byte)

func (f writerFunc) Write(text []byte) (int, error) {
	f(text)
	return len(text), nil
}

// running reports whether a process exists and isn't a zombie.
func running(pid string) bool {
	stat, err := os.ReadFile("/proc/" + pid + "/stat")
	return err == nil && !strings.Contains(string(stat), ") Z ")
}

func TestCancellingKillsWhatTheCommandStarted(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	command := shell("sleep 600 & echo $!; wait")
	command.Stdout = writerFunc(func([]byte) { cancel() })
	output, err := Local(Options{}).Run(ctx, command)
	if !errors.Is(err, context.Canceled) || output.Code != -int(syscall.SIGKILL) {
		t.Fatalf("got %+v, %v", output, err)
	}
	child := strings.TrimSpace(output.Stdout)
	for deadline := time.Now().Add(10 * time.Second); running(child); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("process %s survived", child)
		}
	}
}

func TestADaemonSurvivesAndDoesNotHoldTheTask(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	output, err := Local(Options{}).Run(ctx, shell("sleep 600 & echo $!"))
	cancel()
	daemon := strings.TrimSpace(output.Stdout)
	if err != nil || !running(daemon) {
		t.Fatalf("got %+v, %v", output, err)
	}
	pid, _ := strconv.Atoi(daemon)
	if err := syscall.Kill(pid, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
}

func TestEndlessOutputStopsTheCommand(t *testing.T) {
	output, err := Local(Options{}).Run(t.Context(), shell("cat /dev/zero"))
	if !errors.Is(err, ErrOutputLimit) || output.Stdout != "" {
		t.Fatalf("got %d bytes and %v", len(output.Stdout), err)
	}
}

func TestUnreadInputDoesNotHoldTheTask(t *testing.T) {
	command := shell("echo $A$B")
	command.Stdin, command.Env = strings.NewReader(strings.Repeat("x", 1<<20)), []string{"B=command"}
	output, err := Local(Options{Env: []string{"A=task,", "B=task"}}).Run(t.Context(), command)
	if err != nil || output.Stdout != "task,command\n" {
		t.Fatalf("got %+v, %v", output, err)
	}
}

func TestCheckModeRefusesEveryChangeOutsideScratch(t *testing.T) {
	m := Local(Options{Check: true})
	scratch, err := m.Scratch()
	if err != nil {
		t.Fatal(err)
	}
	inside, outside := filepath.Join(scratch, "file"), filepath.Join(t.TempDir(), "file")
	if err := m.WriteFile(inside, strings.NewReader("x"), WriteOptions{}); err != nil {
		t.Fatal(err)
	}
	_, runErr := m.Run(t.Context(), shell("true"))
	_, applyErr := m.Apply(t.Context(), PackageChange{}, shell("true"))
	for name, err := range map[string]error{
		"Run": runErr, "Apply": applyErr, "WriteFile": m.WriteFile(outside, strings.NewReader(""), WriteOptions{}),
		"Mkdir": m.Mkdir(outside, 0o700), "Remove": m.Remove(outside), "RemoveAll": m.RemoveAll(outside),
		"Rename": m.Rename(inside, outside), "Symlink": m.Symlink(inside, outside), "Link": m.Link(inside, outside),
		"Chmod": m.Chmod(outside, 0), "Lchown": m.Lchown(outside, -1, -1), "Chtimes": m.Chtimes(outside, time.Now(), time.Now()),
		"SetXattr": m.SetXattr(outside, "user.a", ""), "escape": m.Mkdir(scratch+"/../"+filepath.Base(scratch)+"x", 0o700),
	} {
		if !errors.Is(err, ErrCheckMode) {
			t.Errorf("%s gave %v", name, err)
		}
	}
	if m.Close(); m.Access(scratch, 0) {
		t.Error("the scratch folder outlived the task")
	}
}
