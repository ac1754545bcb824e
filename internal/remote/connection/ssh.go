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
	checksHostKey                           bool
}

func resolveSSH(t *Target) (Destination, error) {
	o, s := t.options(), t.Settings
	d := Destination{
		Kind: kindSSH, UserShell: true,
		Address: o.text(t.Name, "ansible_ssh_host", "ansible_host"),
		User:    o.text(t.remoteUser(), "ansible_ssh_user", "ansible_user"),
		Timeout: time.Duration(o.number(s.Timeout, "ansible_ssh_timeout")) * time.Second,
	}
	d.Route = sshRoute{
		port:           o.number(cmp.Or(t.Keywords.Port, s.RemotePort), "ansible_ssh_port", "ansible_port"),
		retries:        o.number(s.SSHRetries, "ansible_ssh_retries"),
		password:       o.text(s.RemotePassword, "ansible_ssh_password", "ansible_ssh_pass", "ansible_password"),
		passwordPrompt: o.text(s.SSHPasswordPrompt, "ansible_sshpass_prompt"),
		keyFile:        o.text(s.PrivateKeyFile, "ansible_ssh_private_key_file", "ansible_private_key_file"),
		pkcs11Provider: o.text(s.SSHPKCS11Provider, "ansible_ssh_pkcs11_provider"),
		executable:     cmp.Or(o.text(s.SSHExecutable, "ansible_ssh_executable"), "ssh"),
		args:           o.text(s.SSHArgs, "ansible_ssh_args"),
		commonArgs:     o.text(s.SSHCommonArgs, "ansible_ssh_common_args"),
		extraArgs:      o.text(s.SSHExtraArgs, "ansible_ssh_extra_args"),
		checksHostKey:  o.flag(s.HostKeyChecking, "ansible_ssh_host_key_checking", "ansible_host_key_checking"),
	}
	if shell := o.text("sh", "ansible_shell_type"); shell == "powershell" || shell == "cmd" {
		o.fail(errors.New("ansible_shell_type says that this is a Windows host, and goplay manages only Linux hosts"))
	}
	return d, o.err
}

// resolveParamiko serves Ansible's other SSH client, which has variables of its own and reads no ssh_config.
func resolveParamiko(t *Target) (Destination, error) {
	d, err := resolveSSH(t)
	if err != nil {
		return d, err
	}
	o, r := t.options(), d.Route.(sshRoute)
	d.Address = o.text(d.Address, "ansible_paramiko_host")
	d.User = o.text(d.User, "ansible_paramiko_user")
	r.port = o.number(r.port, "ansible_paramiko_port")
	r.password = o.text(r.password, "ansible_paramiko_password", "ansible_paramiko_pass")
	r.keyFile = o.text(r.keyFile, "ansible_paramiko_private_key_file")
	r.checksHostKey = o.flag(r.checksHostKey, "ansible_paramiko_host_key_checking")
	r.args = "-F none " + r.args
	configured, _ := t.Settings.Option("ANSIBLE_PARAMIKO_PROXY_COMMAND", "paramiko_connection", "proxy_command")
	if proxy := o.text(configured, "ansible_paramiko_proxy_command"); proxy != "" {
		r.args = "-o " + shlex.Quote("ProxyCommand="+proxy) + " " + r.args
	}
	d.Route = r
	return d, o.err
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
