package connection

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"goplay/internal/base/clock"
	"goplay/internal/format/settings"
	"goplay/internal/py/shlex"
	"goplay/internal/remote/transport"
	"goplay/internal/remote/transport/sshlink"
	"goplay/internal/sdk/action"
)

const kindSSH = "ssh"

type sshRoute struct {
	port, retries                           int
	password, passwordPrompt                string
	keyFile, pkcs11Provider                 string
	executable, args, commonArgs, extraArgs string
	checksHostKey, terminal                 bool
}

func resolveSSH(t *Target) (Destination, error) {
	s := t.settings()
	s.Refuse("ssh.private_key", "ssh.password_mechanism")
	d := Destination{
		Kind: kindSSH, UserShell: true,
		Address: s.TextOr("ssh.host", t.Name),
		User:    s.TextOr("ssh.remote_user", t.Keywords.RemoteUser),
		Timeout: time.Duration(s.Int("ssh.timeout")) * time.Second,
	}
	d.Route = sshRoute{
		port:           s.IntOr("ssh.port", t.Keywords.Port),
		retries:        s.Int("ssh.reconnection_retries"),
		password:       s.TextOr("ssh.password", t.Settings.RemotePassword),
		passwordPrompt: s.Text("ssh.sshpass_prompt"),
		keyFile:        s.Text("ssh.private_key_file"),
		pkcs11Provider: s.Text("ssh.pkcs11_provider"),
		executable:     cmp.Or(s.Text("ssh.ssh_executable"), "ssh"),
		args:           s.Text("ssh.ssh_args"),
		commonArgs:     s.Text("ssh.ssh_common_args"),
		extraArgs:      s.Text("ssh.ssh_extra_args"),
		checksHostKey:  s.Bool("ssh.host_key_checking"),
		terminal:       s.Bool("ssh.use_tty"),
	}
	return d, s.Err()
}

// resolveParamiko serves Ansible's other SSH client, which has options of its own and reads no ssh_config.
func resolveParamiko(t *Target) (Destination, error) {
	d, err := resolveSSH(t)
	if err != nil {
		return d, err
	}
	s, r := t.settings(), d.Route.(sshRoute)
	d.Address = s.TextOr("paramiko_ssh.remote_addr", t.Name)
	d.User = s.TextOr("paramiko_ssh.remote_user", t.Keywords.RemoteUser)
	d.Timeout = time.Duration(s.Int("paramiko_ssh.timeout")) * time.Second
	r.port = s.IntOr("paramiko_ssh.port", t.Keywords.Port)
	r.password = s.TextOr("paramiko_ssh.password", t.Settings.RemotePassword)
	r.keyFile = s.Text("paramiko_ssh.private_key_file")
	r.checksHostKey = s.Bool("paramiko_ssh.host_key_checking")
	r.args = "-F none " + r.args
	if r.checksHostKey && s.Bool("paramiko_ssh.host_key_auto_add") {
		r.args += " -o StrictHostKeyChecking=accept-new"
	}
	if proxy := s.Text("paramiko_ssh.proxy_command"); proxy != "" {
		r.args = "-o " + shlex.Quote("ProxyCommand="+proxy) + " " + r.args
	}
	d.Route = r
	return d, s.Err()
}

func (r sshRoute) Open(ctx context.Context, to Destination, pool *Pool) (transport.Link, error) {
	args, err := r.arguments(to)
	if err != nil {
		return nil, err
	}
	target := sshlink.Target{Executable: r.executable, Args: args, Host: to.Address, Password: r.password, PasswordPrompt: r.passwordPrompt}
	pool.note(3, fmt.Sprintf("<%s> ESTABLISH SSH CONNECTION FOR USER: %s", to.Address, to.User))
	for attempt := 0; ; attempt++ {
		link, err := pool.dialer().Dial(ctx, target)
		if err == nil {
			return link, nil
		}
		failure, ok := errors.AsType[*sshlink.DialError](err)
		if !ok || failure.Final || attempt >= r.retries || transport.IsAhead(ctx) {
			if transport.IsAhead(ctx) && r.retries > 0 { // so that a task that waits on it makes its own tries
				err = errors.Join(err, transport.ErrUnattended)
			}
			return nil, startFailure(err)
		}
		if clock.Sleep(ctx, time.Duration(min(1<<min(attempt, 5)-1, 30))*time.Second) != nil {
			return nil, ctx.Err()
		}
	}
}

// describe adds what an action needs to start an ssh of its own.
func (r sshRoute) describe(end *action.Endpoint) {
	args, _ := splitArguments("ssh_args", r.args) // a dial reports what is wrong with them
	own, _ := r.ownArguments()
	if !r.checksHostKey {
		args = append(args, "-o", "StrictHostKeyChecking=no")
	}
	end.Password, end.Port, end.PrivateKeyFile = r.password, r.port, r.keyFile
	end.Terminal = r.terminal
	end.SSHArgs = append(args, own...)
}

// arguments are in Ansible's order, which matters because ssh keeps the first value that an option gets.
func (r sshRoute) arguments(d Destination) ([]string, error) {
	args, err := splitArguments("ssh_args", r.args)
	if err != nil {
		return nil, err
	}
	option := func(wanted bool, lines ...string) {
		for i := 0; wanted && i < len(lines); i++ {
			args = append(args, "-o", lines[i])
		}
	}
	option(r.pkcs11Provider != "", "KbdInteractiveAuthentication=no", "PreferredAuthentications=publickey",
		"PasswordAuthentication=no", "PKCS11Provider="+quoteOption(r.pkcs11Provider))
	option(!r.checksHostKey, "StrictHostKeyChecking=no")
	option(r.port != 0, "Port="+strconv.Itoa(r.port))
	option(r.keyFile != "", "IdentityFile="+quoteOption(settings.AbsolutePath(r.keyFile)))
	option(r.password == "", "KbdInteractiveAuthentication=no",
		"PreferredAuthentications=gssapi-with-mic,gssapi-keyex,hostbased,publickey", "PasswordAuthentication=no")
	option(d.User != "", "User="+quoteOption(d.User))
	option(true, "ConnectTimeout="+strconv.Itoa(int(d.Timeout.Seconds())))
	own, err := r.ownArguments()
	return append(args, own...), err
}

// ownArguments are the user's ssh_common_args and ssh_extra_args.
func (r sshRoute) ownArguments() ([]string, error) {
	common, err := splitArguments("ssh_common_args", r.commonArgs)
	if err != nil {
		return nil, err
	}
	extra, err := splitArguments("ssh_extra_args", r.extraArgs)
	return append(common, extra...), err
}

func splitArguments(name, text string) ([]string, error) {
	words, err := shlex.Split(text)
	if err != nil {
		return nil, fmt.Errorf("%s can't be split into arguments: %w", name, err)
	}
	return words, nil
}

func quoteOption(text string) string {
	return `"` + strings.ReplaceAll(strings.ReplaceAll(text, `\`, `\\`), `"`, `\"`) + `"`
}
