package testhost

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const bootTimeout = 2 * time.Minute

// Options say what a host has beyond sshd, sudo, apt and Python.
type Options struct {
	Systemd  bool
	NoPython bool
	// Packages are installed from Debian's mirror, once for each distinct list.
	Packages []string
	// Shared files and folders of the controller's appear at the same path, read-only.
	Shared []string
}

// Host is a running host. Its files live in memory, and survive a reboot.
type Host struct {
	Name, Address string

	folder     string
	supervisor *exec.Cmd
	// leash is the supervisor's standard input: the host lives as long as it is open.
	leash io.WriteCloser
}

// plan is what the processes inside a host are told.
type plan struct {
	Options
	Name, Folder string
	Number       int
	Layers       []string // the top one first
}

// Start boots the host h1, h2 and so on, and waits for its sshd. Call it from the network's goroutine.
func (n *Network) Start(name string, options Options) (*Host, error) {
	number, err := strconv.Atoi(strings.TrimPrefix(name, "h"))
	if err != nil || name != fmt.Sprint("h", number) || number < 1 || number > maxHosts || n.Host(name) != nil {
		return nil, fmt.Errorf("%q is not a free name from h1 to h%d", name, maxHosts)
	}
	h := &Host{Name: name, Address: address(number), folder: filepath.Join(n.scratch, name)}
	p := plan{Options: options, Name: name, Folder: h.folder, Number: number, Layers: []string{filepath.Join(n.image, "root")}}
	if len(options.Packages) > 0 {
		top, err := layer(n.image, options.Packages)
		if err != nil {
			return nil, err
		}
		p.Layers = append([]string{filepath.Join(top, "root")}, p.Layers...)
	}
	if err := h.startSupervisor(p); err != nil {
		return nil, err
	}
	n.hosts = append(n.hosts, h)
	var s steps
	s.do(func() error {
		return ip(fmt.Sprintf("link add %s master lan up type veth peer name eth0 netns %d", name, h.supervisor.Process.Pid))
	})
	s.do(func() error { _, err := h.leash.Write([]byte{'\n'}); return err })
	s.do(func() error { return h.awaitBoot(options.Systemd) })
	s.do(n.writeInventory)
	if s.err != nil {
		log, _ := os.ReadFile(filepath.Join(h.folder, "log"))
		return nil, fmt.Errorf("starting %s: %w\n%s", name, s.err, log)
	}
	return h, nil
}

func (h *Host) startSupervisor(p plan) error {
	if err := os.Mkdir(h.folder, 0o755); err != nil {
		return err
	}
	log, err := os.Create(filepath.Join(h.folder, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	encoded, err := json.Marshal(p)
	if err != nil {
		return err
	}
	h.supervisor = reexec(supervisorName, string(encoded))
	h.supervisor.Stdout, h.supervisor.Stderr = log, log
	// In a group of its own, it outlives Ctrl-C long enough to clean up.
	h.supervisor.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Cloneflags: syscall.CLONE_NEWNET | syscall.CLONE_NEWNS}
	if h.leash, err = h.supervisor.StdinPipe(); err != nil {
		return err
	}
	return h.supervisor.Start()
}

func (h *Host) awaitBoot(systemd bool) error {
	for deadline := time.Now().Add(bootTimeout); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if _, err := os.Stat(filepath.Join(h.folder, "failed")); err == nil {
			return errors.New("it could not boot")
		}
		if _, err := os.Stat(filepath.Join(h.folder, "pid")); err != nil {
			continue
		}
		if conn, err := net.DialTimeout("tcp", h.Address+":22", time.Second); err == nil {
			conn.Close()
			if systemd {
				// A degraded system exits with 1, and will do.
				_ = h.Command("systemctl", "is-system-running", "--wait").Run()
			}
			return nil
		}
	}
	return errors.New("sshd never answered")
}

// Command prepares a program that runs on the host as root, without SSH.
func (h *Host) Command(args ...string) *exec.Cmd {
	cmd := exec.Command("nsenter", append([]string{"--all", "--target", h.pid(), "--"}, args...)...)
	cmd.Env = []string{"HOME=/root", "USER=root", "LANG=C.UTF-8", systemPath}
	return cmd
}

// Path is where the controller reads one of the host's files. A link to an absolute path leads out of the host, so
// never write there.
func (h *Host) Path(name string) string { return "/proc/" + h.pid() + "/root" + name }

// pid is that of the host's first process, which changes with each boot.
func (h *Host) pid() string {
	pid, _ := os.ReadFile(filepath.Join(h.folder, "pid"))
	return string(pid)
}

func (h *Host) stop() {
	h.leash.Close()
	_ = h.supervisor.Wait()
}
