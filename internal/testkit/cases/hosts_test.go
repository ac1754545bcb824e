//go:build e2e

package cases

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"goplay/internal/testkit/testhost"
)

type networkKey struct{}

func TestHosts(t *testing.T) { runAreas(t, "hosts", hostParams()) }

func hostParams() testscript.Params {
	params := scriptParams()
	params.Setup = func(env *testscript.Env) error {
		if err := setUp(env); err != nil {
			return err
		}
		network, err := testhost.NewNetwork(env.Getenv("HOME"), filepath.Join(env.WorkDir, "hosts.ini"))
		if err != nil {
			return err
		}
		env.Defer(network.Close)
		env.Values[networkKey{}] = network
		env.Setenv("ANSIBLE_SSH_CONTROL_PATH_DIR", network.ControlPathDir())
		return nil
	}
	params.Cmds["host"] = startHost
	params.Cmds["on"] = runOnHost
	return params
}

// startHost is `host NAME [systemd] [nopython] [controller] [packages=A,B] [share=PATH] [tool=PROGRAM]`.
func startHost(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) == 0 {
		ts.Fatalf("usage: host NAME [OPTION]...")
	}
	var options testhost.Options
	for _, arg := range args[1:] {
		switch name, setting, _ := strings.Cut(arg, "="); name {
		case "systemd":
			options.Systemd = true
		case "nopython":
			options.NoPython = true
		case "packages":
			options.Packages = append(options.Packages, strings.Split(setting, ",")...)
		case "share":
			options.Shared = append(options.Shared, ts.MkAbs(setting))
		case "tool":
			program := installedProgram(ts, setting)
			ts.Setenv("TOOL", program)
			options.Shared = append(options.Shared, filepath.Dir(filepath.Dir(program)))
		case "controller":
			options.Shared = append(options.Shared, tested.installation...)
		default:
			ts.Fatalf("unknown option %q", arg)
		}
	}
	host, err := ts.Value(networkKey{}).(*testhost.Network).Start(args[0], options)
	ts.Check(err)
	// An agent with the race detector must stop at a race too, or nobody would hear of it.
	if settings := os.Getenv("GORACE"); settings != "" {
		ts.Check(host.Command("sh", "-c", `echo "GORACE='$0'" >>/etc/environment`, settings).Run())
	}
}

func installedProgram(ts *testscript.TestScript, name string) string {
	path, err := exec.LookPath(name)
	ts.Check(err)
	path, err = filepath.EvalSymlinks(path)
	ts.Check(err)
	return path
}

// runOnHost is `on NAME PROGRAM ARGUMENT…`.
func runOnHost(ts *testscript.TestScript, negated bool, args []string) {
	if len(args) < 2 {
		ts.Fatalf("usage: on NAME PROGRAM ARGUMENT...")
	}
	host := ts.Value(networkKey{}).(*testhost.Network).Host(args[0])
	if host == nil {
		ts.Fatalf("no host %s was started", args[0])
	}
	cmd := host.Command(args[1:]...)
	cmd.Stdout, cmd.Stderr = ts.Stdout(), ts.Stderr()
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); !negated || err != nil && !exited {
		ts.Check(err)
	} else if err == nil {
		ts.Fatalf("unexpected success")
	}
}
