package testhost

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
)

// boot is a host's first process. It enters the host's root, and becomes systemd or starts sshd.
func boot(p plan) error {
	var s steps
	unix.Umask(0o022)
	p.mountKernel(&s)
	p.makeDevices(&s)
	for _, path := range p.Shared {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			s.mkdir(p.root(path))
		} else if _, err := os.Stat(p.root(path)); err != nil {
			s.write(p.root(path), "", 0o644)
		}
		s.bindReadOnly(path, p.root(path))
	}
	s.do(func() error { return unix.Sethostname([]byte(p.Name)) })
	s.do(func() error { return os.Chdir(p.root("")) })
	s.do(func() error { return unix.PivotRoot(".", ".") })
	s.do(func() error { return unix.Unmount(".", unix.MNT_DETACH) })
	s.do(func() error { return os.Chdir("/") })
	// These reach beyond any namespace.
	for _, capability := range []uintptr{
		unix.CAP_SYS_MODULE, unix.CAP_SYS_TIME, unix.CAP_SYS_RAWIO, unix.CAP_SYSLOG, unix.CAP_AUDIT_READ, unix.CAP_MAC_ADMIN,
	} {
		s.do(func() error { return unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0) })
	}
	if p.Systemd {
		s.do(func() error {
			return unix.Exec("/sbin/init", []string{"/sbin/init"}, []string{"container=other", systemPath})
		})
	}
	s.mkdir("/run/sshd")
	s.do(runSSHD)
	return s.err
}

// mountKernel leaves the kernel's settings read-only, but for the network's, which are the host's own.
func (p plan) mountKernel(s *steps) {
	s.mountNew("proc", p.root("proc"), 0, "")
	if _, err := os.Stat("/proc/sysrq-trigger"); err == nil {
		s.bindReadOnly(p.root("proc/sysrq-trigger"), p.root("proc/sysrq-trigger"))
	}
	s.mount(p.root("proc/sys/net"), p.root("proc/sys/net"), "", unix.MS_BIND, "")
	s.mount(p.root("proc/sys"), p.root("proc/sys"), "", unix.MS_BIND|unix.MS_REC, "")
	s.mount("", p.root("proc/sys"), "", unix.MS_BIND|unix.MS_REMOUNT|unix.MS_RDONLY, "")
	s.mountNew("sysfs", p.root("sys"), unix.MS_RDONLY, "")
	if p.Systemd {
		s.mountNew("cgroup2", p.root("sys/fs/cgroup"), 0, "")
	}
	s.mountNew("tmpfs", p.root("run"), 0, "mode=755")
	s.mountNew("tmpfs", p.root("run/lock"), 0, "mode=1777")
	// Whoever waits for a reboot watches this change.
	s.do(func() error {
		id, err := os.ReadFile("/proc/sys/kernel/random/uuid")
		return errors.Join(err, os.WriteFile(p.root("run/boot_id"), id, 0o444))
	})
	s.bindReadOnly(p.root("run/boot_id"), p.root("proc/sys/kernel/random/boot_id"))
}

func (p plan) makeDevices(s *steps) {
	s.mountNew("tmpfs", p.root("dev"), 0, "mode=755")
	for _, name := range []string{"dev/null", "dev/zero", "dev/full", "dev/random", "dev/urandom", "dev/tty"} {
		var device unix.Stat_t
		s.do(func() error { return unix.Stat("/"+name, &device) })
		s.do(func() error { return unix.Mknod(p.root(name), unix.S_IFCHR, int(device.Rdev)) })
		s.do(func() error { return os.Chmod(p.root(name), 0o666) })
	}
	s.mountNew("devpts", p.root("dev/pts"), 0, "newinstance,ptmxmode=666,mode=620,gid=5")
	s.mountNew("tmpfs", p.root("dev/shm"), 0, "mode=1777")
	for name, target := range map[string]string{
		"ptmx": "pts/ptmx", "fd": "/proc/self/fd", "stdin": "fd/0", "stdout": "fd/1", "stderr": "fd/2",
	} {
		s.do(func() error { return os.Symlink(target, p.root("dev/"+name)) })
	}
}

// runSSHD starts the daemon, and then reaps orphans for ever.
func runSSHD() error {
	children := make(chan os.Signal, 1)
	signal.Notify(children, syscall.SIGCHLD)
	sshd := exec.Command("/usr/sbin/sshd")
	sshd.Env, sshd.Stderr = []string{systemPath}, os.Stderr
	if err := sshd.Run(); err != nil {
		return err
	}
	for range children {
		for pid := 1; pid > 0; {
			pid, _ = unix.Wait4(-1, nil, unix.WNOHANG, nil)
		}
	}
	return nil
}
