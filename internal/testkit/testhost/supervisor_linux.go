package testhost

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// The test's own executable is started again under these names. The supervisor holds what survives a reboot, which is
// the host's files and its network; init is the first process of one boot.
const (
	supervisorName = "testhost-supervisor"
	initName       = "testhost-init"
	systemPath     = "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
)

func init() {
	// This also keeps tests off the main thread, which could not end after it entered a network.
	runtime.LockOSThread()
	role := map[string]func(plan) error{supervisorName: supervise, initName: boot}[os.Args[0]]
	if role == nil {
		return
	}
	var p plan
	err := json.Unmarshal([]byte(os.Args[1]), &p)
	if err == nil {
		err = role(p)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, os.Args[0]+":", err)
		_ = os.WriteFile(filepath.Join(p.Folder, "failed"), nil, 0o644)
		os.Exit(1)
	}
	os.Exit(0)
}

func reexec(name, encodedPlan string) *exec.Cmd {
	return &exec.Cmd{Path: "/proc/self/exe", Args: []string{name, encodedPlan}, Env: []string{systemPath, "GOMAXPROCS=1"}}
}

func (p plan) root(path string) string { return filepath.Join(p.Folder, "root", path) }

func supervise(p plan) error {
	if _, err := os.Stdin.Read(make([]byte, 1)); err != nil { // eth0 has arrived
		return err
	}
	var s steps
	s.do(func() error {
		return ip("link set lo up", "address add "+address(p.Number)+"/24 dev eth0", "link set eth0 up", "route add default via "+ControllerAddress)
	})
	p.makeRoot(&s)
	if s.err != nil {
		return s.err
	}
	released := make(chan struct{})
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		close(released)
	}()
	for {
		if rebooted, err := p.runOnce(released); !rebooted {
			return err
		}
	}
}

func (p plan) makeRoot(s *steps) {
	changes := filepath.Join(p.Folder, "changes")
	s.mountNew("tmpfs", changes, 0, "mode=755")
	s.mkdir(changes + "/upper")
	s.mkdir(changes + "/work")
	s.mountNew("overlay", p.root(""), 0, fmt.Sprintf("lowerdir=%s,upperdir=%s/upper,workdir=%[2]s/work,redirect_dir=on", strings.Join(p.Layers, ":"), changes))
	s.write(p.root("etc/hostname"), p.Name+"\n", 0o644)
	s.write(p.root("etc/hosts"), hostsFile(max(9, p.Number)), 0o644)
	s.write(p.root("etc/machine-id"), fmt.Sprintf("%032x\n", p.Number), 0o444)
	if p.NoPython {
		interpreters, _ := filepath.Glob(p.root("usr/bin/python*"))
		for _, path := range interpreters {
			s.do(func() error { return os.Remove(path) })
		}
	}
}

// runOnce boots the host, and waits until it goes down or the test lets go of it.
func (p plan) runOnce(released <-chan struct{}) (rebooted bool, err error) {
	first := reexec(initName, os.Args[1])
	first.Stdout, first.Stderr = os.Stdout, os.Stderr
	first.SysProcAttr = &syscall.SysProcAttr{
		Setsid: true, Pdeathsig: syscall.SIGKILL,
		Cloneflags: unix.CLONE_NEWPID | unix.CLONE_NEWNS | unix.CLONE_NEWUTS | unix.CLONE_NEWIPC | unix.CLONE_NEWCGROUP,
	}
	if p.Systemd {
		group, err := newCgroup()
		if err != nil {
			return false, err
		}
		defer removeCgroup(group)
		first.SysProcAttr.UseCgroupFD, first.SysProcAttr.CgroupFD = true, int(group.Fd())
	}
	if err := first.Start(); err != nil {
		return false, err
	}
	if err := os.WriteFile(filepath.Join(p.Folder, "pid"), fmt.Append(nil, first.Process.Pid), 0o644); err != nil {
		return false, err
	}
	ended := make(chan error, 1)
	go func() { ended <- first.Wait() }()
	select {
	case <-released:
		_ = first.Process.Kill() // the kernel ends the rest of its namespace
		<-ended
		return false, nil
	case err := <-ended:
		// The kernel reports reboot(2) inside a namespace as SIGHUP.
		status, _ := first.ProcessState.Sys().(syscall.WaitStatus)
		return status.Signaled() && status.Signal() == syscall.SIGHUP, err
	}
}

// newCgroup makes the group that a host's systemd manages, under this process's own.
func newCgroup() (*os.File, error) {
	membership, err := os.ReadFile("/proc/self/cgroup")
	if err != nil {
		return nil, err
	}
	_, own, _ := strings.Cut("\n"+string(membership), "\n0::")
	for _, mount := range []string{"/sys/fs/cgroup", "/sys/fs/cgroup/unified"} {
		var info unix.Statfs_t
		if unix.Statfs(mount, &info) == nil && info.Type == unix.CGROUP2_SUPER_MAGIC {
			folder, err := os.MkdirTemp(filepath.Join(mount, strings.TrimSpace(own)), "goplay-test-")
			if err != nil {
				return nil, err
			}
			if err := os.Chmod(folder, 0o755); err != nil {
				return nil, err
			}
			return os.Open(folder)
		}
	}
	return nil, errors.New("systemd needs cgroup2, which is not mounted")
}

func removeCgroup(group *os.File) {
	group.Close()
	var folders []string
	_ = filepath.WalkDir(group.Name(), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			folders = append(folders, path)
		}
		return nil
	})
	for _, folder := range slices.Backward(folders) {
		_ = unix.Rmdir(folder)
	}
}
