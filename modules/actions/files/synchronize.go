package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/format/kv"
	"goplay/internal/py/pypath"
	"goplay/internal/py/shlex"
	"goplay/internal/remote/transport/sshlink"
	"goplay/internal/sdk/action"
	"goplay/modules"
)

const synchronizeModule = "ansible.posix.synchronize"

// runSynchronize runs rsync on the controller, or on the delegate, with the task's host as its other end.
func runSynchronize(ctx context.Context, call *action.Call) (*value.Dict, error) {
	args := call.Args
	if args.Value("src") == nil || args.Value("dest") == nil {
		return nil, errors.New("synchronize requires both src and dest parameters are set")
	}
	connection, err := call.Connection()
	if err != nil {
		return nil, err
	}
	runner := connection.Endpoint()
	far := runner
	if call.DelegateTo != "" && call.DelegateTo != call.Host {
		far = inventoryEndpoint(call, runner)
	}
	near, remote := "src", "dest"
	if text(args, "mode") == "pull" {
		near, remote = remote, near
	}
	args.Set(near, controllerPath(call, text(args, near)))
	if far.Kind == "local" || call.DelegateTo == call.Host {
		args.Set(remote, controllerPath(call, text(args, remote)))
	} else if err := reach(call, far, remote); err != nil {
		return nil, err
	}
	if path := variableText(call, "ansible_rsync_path"); path != "" {
		args.Set("_local_rsync_path", path)
	}
	if call.DelegateTo != "" || far.Kind == "local" {
		return call.RunModule(ctx, synchronizeModule, args, nil)
	}
	request, err := call.NewRequest(synchronizeModule, args)
	if err != nil {
		return nil, err
	}
	if self, err := os.Executable(); err == nil {
		request.SSHStandIn = []string{self, sshlink.StandInCommand}
	}
	result, _ := value.MarkUnsafe(modules.Run(ctx, request)).(*value.Dict)
	return result, nil
}

func variableText(call *action.Call, names ...string) string {
	for _, name := range names {
		if v, found, err := call.Templates().Variable(name); found && err == nil && v != nil {
			return value.Str(v)
		}
	}
	return ""
}

// inventoryEndpoint describes the task's own host while its connection leads to a delegate.
func inventoryEndpoint(call *action.Call, delegate action.Endpoint) action.Endpoint {
	far := action.Endpoint{
		Kind:           cmp.Or(variableText(call, "ansible_connection"), "ssh"),
		Address:        cmp.Or(variableText(call, "ansible_ssh_host", "ansible_host"), call.Host),
		User:           cmp.Or(variableText(call, "ansible_ssh_user", "ansible_user"), call.Settings.RemoteUser),
		Password:       variableText(call, "ansible_ssh_pass", "ansible_password"),
		PrivateKeyFile: delegate.PrivateKeyFile, SSHArgs: delegate.SSHArgs,
	}
	if delegate.Kind != "local" {
		far.User = cmp.Or(delegate.User, far.User)
		if far.Kind == "local" {
			far.Kind = "ssh"
		}
	}
	far.Port, _ = strconv.Atoi(variableText(call, "ansible_ssh_port", "ansible_port"))
	return far
}

// controllerPath finds a relative path as other sources are found, and keeps its trailing slash.
func controllerPath(call *action.Call, path string) string {
	if path == "" || strings.Contains(path, ":") || strings.ContainsAny(path[:1], "/~") {
		return path
	}
	found, err := call.FindFile("files", path)
	if err != nil {
		// Ansible's last resort sheds a pair of quotes.
		found = pypath.Join(variableText(call, "playbook_dir"), kv.Unquote(path))
	}
	if found = filepath.Clean(found); strings.HasSuffix(path, "/") {
		found += "/"
	}
	return found
}

// reach points the argument named remote at the host, and passes on what rsync needs to log in there.
func reach(call *action.Call, far action.Endpoint, remote string) error {
	args, address := call.Args, far.Address
	if strings.Contains(address, ":") {
		address = "[" + address + "]"
	}
	unlessGiven := func(name string, v value.Value) {
		if args.Value(name) == nil && value.Truthy(v) {
			args.Set(name, v)
		}
	}
	switch far.Kind {
	case "ssh", "smart", "paramiko":
		if far.User != "" && flag(args, "set_remote_user", true) {
			address = far.User + "@" + address
		}
		unlessGiven("dest_port", far.Port)
		unlessGiven("private_key", far.PrivateKeyFile)
		unlessGiven("_local_rsync_password", far.Password)
		if flag(args, "use_ssh_args", false) {
			args.Set("_ssh_args", shlex.Join(far.SSHArgs))
		}
	case "docker", "podman":
		shell := far.Kind + " exec -i"
		if user := cmp.Or(far.BecomeAccount, far.User); user != "" {
			shell += " -u " + user
		}
		args.Set("rsync_opts", slices.Concat(value.Strings(args.Value("rsync_opts")), []string{"--blocking-io", "--rsh=" + shlex.Quote(shell)}))
	default:
		return fmt.Errorf("synchronize uses rsync to function. rsync needs to connect to the remote host via ssh, docker client or a direct "+
			"filesystem copy. This remote host is being accessed via %s instead so it cannot work.", far.Kind)
	}
	if far.BecomeMethod == "sudo" && call.DelegateTo == "" && far.Kind != "docker" && far.Kind != "podman" {
		unlessGiven("rsync_path", "sudo -u "+shlex.Quote(far.BecomeAccount)+" rsync")
	}
	if path := text(args, remote); !strings.HasPrefix(path, "rsync://") {
		args.Set(remote, address+":"+path)
	}
	return nil
}
