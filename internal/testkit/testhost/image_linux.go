package testhost

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

var (
	//go:embed base.sh
	baseScript string
	//go:embed layer.sh
	layerScript string
)

// Prepare builds the image for hosts with these packages, which Start would otherwise wait for.
func Prepare(packages []string) error {
	base, err := baseImage()
	if err != nil || len(packages) == 0 {
		return err
	}
	_, err = layer(base, packages)
	return err
}

// baseImage returns the folder that holds the hosts' root and the controller's key.
func baseImage() (string, error) { return cached("base", baseScript) }

// layer returns the folder whose root adds the packages to the base image.
func layer(base string, packages []string) (string, error) {
	args := append([]string{filepath.Join(base, "root")}, slices.Sorted(slices.Values(packages))...)
	return cached("layer", layerScript, args...)
}

// cached runs script once on this machine for each content and arguments, whichever test process asks first.
func cached(kind, script string, args ...string) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	key := sha256.Sum256([]byte(script + strings.Join(args, "\x00")))
	folder := filepath.Join(cache, "goplay-test-hosts", fmt.Sprintf("%s-%x", kind, key[:6]))
	if err := os.MkdirAll(filepath.Dir(folder), 0o700); err != nil {
		return "", err
	}
	lock, err := os.Create(folder + ".lock")
	if err != nil {
		return "", err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return "", err
	}
	if _, err := os.Stat(folder); err == nil {
		return folder, nil
	}
	// The caller's thread may be cut off from the mirror; another goroutine's is not.
	done := make(chan error)
	go func() { done <- build(folder, script, args) }()
	return folder, <-done
}

func build(folder, script string, args []string) error {
	partial := folder + ".partial"
	if err := os.RemoveAll(partial); err != nil {
		return err
	}
	if err := os.Mkdir(partial, 0o755); err != nil {
		return err
	}
	cmd := exec.Command("sh", append([]string{"-c", script, "build", partial}, args...)...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS}
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("building %s: %w\n%s", filepath.Base(folder), err, out)
	}
	return os.Rename(partial, folder)
}
