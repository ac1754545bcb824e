package modgen

import (
	"bytes"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"goplay/internal/testkit/testhost"
)

const sandboxFolder = "/run/sandbox"

// HostOptions describe the test host that the drawn calls need. Programs that are to run there must be shared.
func HostOptions(shared ...string) testhost.Options {
	return testhost.Options{Systemd: true, Packages: []string{"bzip2", "file", "git", "unzip", "xz-utils", "zip"}, Shared: shared}
}

// Sandbox holds one call at a time, in an overlay on a test host's root. It is made anew in milliseconds, and its upper
// layer lists whatever has been touched.
type Sandbox struct {
	Host *testhost.Host
	// Shared are the host's shared paths, which the sandbox has too.
	Shared []string

	call Call
}

// newOverlay takes the shared paths as arguments.
const newOverlay = `
box=` + sandboxFolder + `
if [ -d $box/root ]; then umount --lazy $box; fi
mount --mkdir --make-private -t tmpfs -o mode=755 tmpfs $box
mkdir $box/upper $box/work $box/root
{
	echo "overlay $box/root overlay lowerdir=/,upperdir=$box/upper,workdir=$box/work,redirect_dir=on"
	echo "tmpfs $box/root/run tmpfs mode=755"
	for path in /proc /sys /dev "$@"; do echo "$path $box/root$path none rbind,rprivate"; done
} >$box/fstab
mount --all --fstab $box/fstab
`

// Start discards the last call, and sets up this one's starting state and its Playbook.
func (s *Sandbox) Start(call Call) error {
	s.call = call
	files, err := call.layout()
	if err != nil {
		return err
	}
	packed, err := tarOf(files)
	if err != nil {
		return err
	}
	if !call.Live {
		if err := run(s.Host.Command(append([]string{"sh", "-ec", newOverlay, "sh"}, s.Shared...)...)); err != nil {
			return err
		}
	}
	setup := s.command("root", "/", "sh", "-ec", strings.Join(append([]string{"tar -xpPf -"}, call.Setup...), "\n"))
	setup.Stdin = bytes.NewReader(packed)
	return run(setup)
}

// Root is the call's root folder, as the host names it.
func (s *Sandbox) Root() string {
	if s.call.Live {
		return "/"
	}
	return filepath.Join(sandboxFolder, "root")
}

// Command prepares a program that runs in the sandbox's PlayFolder, as the call's user.
func (s *Sandbox) Command(args ...string) *exec.Cmd {
	return s.command(s.call.User, PlayFolder, args...)
}

func (s *Sandbox) command(user, folder string, args ...string) *exec.Cmd {
	cmd := s.Host.Command(append([]string{"chroot", "--userspec", user, s.Root(), "env", "--chdir", folder}, args...)...)
	if user != "root" {
		cmd.Env = append(cmd.Env, "USER="+user, "HOME=/home/"+user)
	}
	return cmd
}

func run(cmd *exec.Cmd) error {
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return nil
}
