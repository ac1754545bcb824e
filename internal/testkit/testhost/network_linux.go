package testhost

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	subnet = "10.77.0."
	// ControllerAddress is where hosts reach the test.
	ControllerAddress = subnet + "1"
	maxHosts          = 240
)

// Network is one test's private network. Every test sees the same names and addresses.
type Network struct {
	// Inventory is an INI file that lists the hosts started so far.
	Inventory string

	image, scratch string
	hosts          []*Host
}

// NewNetwork moves the calling goroutine, for the rest of its life, into a new network as its controller. What it dials
// and the programs that it starts see only loopback and the hosts; other goroutines are not moved.
//
// The folder home becomes those programs' HOME, with a key and known_hosts in .ssh. Close the network when done.
func NewNetwork(home, inventory string) (*Network, error) {
	if os.Geteuid() != 0 {
		return nil, errors.New("test hosts need root")
	}
	image, err := baseImage()
	if err != nil {
		return nil, err
	}
	n := &Network{Inventory: inventory, image: image, scratch: "/run/goplay-test"}
	runtime.LockOSThread() // never undone, so the thread ends with the goroutine
	if err := unix.Unshare(unix.CLONE_NEWNET | unix.CLONE_NEWNS); err != nil {
		return nil, fmt.Errorf("making namespaces: %w", err)
	}
	var s steps
	s.mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, "")
	s.mountNew("tmpfs", n.scratch, 0, "mode=755")
	s.write(filepath.Join(n.scratch, "hosts"), hostsFile(maxHosts), 0o644)
	s.mount(filepath.Join(n.scratch, "hosts"), "/etc/hosts", "", unix.MS_BIND, "")
	s.do(func() error { return n.setUpSSH(filepath.Join(home, ".ssh")) })
	s.do(func() error {
		return ip("link set lo up", "link add lan type bridge", "address add "+ControllerAddress+"/24 dev lan", "link set lan up")
	})
	return n, s.err
}

// ControlPathDir is a folder whose path is short enough for OpenSSH's sockets, and that goes with the network.
func (n *Network) ControlPathDir() string { return filepath.Join(n.scratch, "cp") }

func (n *Network) setUpSSH(folder string) error {
	key, err := os.ReadFile(filepath.Join(n.image, "key"))
	if err != nil {
		return err
	}
	hostKey, err := os.ReadFile(filepath.Join(n.image, "root/etc/ssh/ssh_host_ed25519_key.pub"))
	if err != nil {
		return err
	}
	account, err := user.Current()
	if err != nil {
		return err
	}
	var s steps
	s.write(filepath.Join(folder, "id_ed25519"), string(key), 0o600)
	s.write(filepath.Join(folder, "known_hosts"), "h?,h??,h???,"+subnet+"* "+string(hostKey), 0o600)
	// OpenSSH ignores HOME, and must neither read nor change the real user's files.
	real := filepath.Join(account.HomeDir, ".ssh")
	s.do(func() error { return os.MkdirAll(real, 0o700) })
	s.mount(folder, real, "", unix.MS_BIND, "")
	return s.err
}

func address(number int) string { return fmt.Sprint(subnet, 10+number) }

func hostsFile(hosts int) string {
	text := "127.0.0.1\tlocalhost\n::1\tlocalhost ip6-localhost ip6-loopback\n" + ControllerAddress + "\tcontroller\n"
	for number := 1; number <= hosts; number++ {
		text += fmt.Sprintf("%s\th%d\n", address(number), number)
	}
	return text
}

func ip(commands ...string) error {
	cmd := exec.Command("ip", "-batch", "-")
	cmd.Stdin = strings.NewReader(strings.Join(commands, "\n") + "\n")
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("ip %q: %w: %s", commands, err, out)
	}
	return nil
}

// Host finds a host that was started, or gives nil.
func (n *Network) Host(name string) *Host {
	for _, h := range n.hosts {
		if h.Name == name {
			return h
		}
	}
	return nil
}

func (n *Network) writeInventory() error {
	var text strings.Builder
	for _, h := range n.hosts {
		fmt.Fprintf(&text, "%s ansible_host=%s\n", h.Name, h.Address)
	}
	return os.WriteFile(n.Inventory, []byte(text.String()), 0o644)
}

// Close ends the hosts. They also end by themselves if the test's process dies.
func (n *Network) Close() {
	for _, h := range n.hosts {
		h.stop()
	}
}
