package connection

import (
	"cmp"
	"errors"
	"fmt"
	"os/user"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"goplay/internal/format/settings"
	"goplay/internal/py/shlex"
)

const (
	kindSSH   = "ssh"
	kindLocal = "local"
)

// destination is all that decides how a machine is reached. Tasks with equal destinations share a link.
type destination struct {
	kind, address, user string
	timeout             time.Duration
	ssh                 sshOptions
	program             programOptions
}

type sshOptions struct {
	port, retries                           int
	password, passwordPrompt                string
	keyFile, pkcs11Provider                 string
	executable, args, commonArgs, extraArgs string
	checksHostKey                           bool
}

var localUser = sync.OnceValue(func() string {
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return ""
})

// shortName drops the collection from a plugin's name, if it is one of those that have provided it.
func shortName(name string, collections ...string) string {
	if strings.Contains(name, ".") {
		for _, collection := range append(collections, "ansible.builtin.", "ansible.legacy.") {
			name = strings.TrimPrefix(name, collection)
		}
	}
	return name
}

var (
	sshKinds     = []string{kindSSH, "smart", "paramiko", "paramiko_ssh"}
	programKinds = []string{"docker", "podman", "kubectl", "chroot"}
)

func kindOf(plugin string) string {
	return shortName(plugin, "community.docker.", "community.general.", "containers.podman.", "kubernetes.core.", "community.kubernetes.")
}

// Exists reports whether goplay has the connection plugin of this name.
func Exists(plugin string) bool {
	kind := kindOf(plugin)
	return kind == kindLocal || slices.Contains(sshKinds, kind) || slices.Contains(programKinds, kind)
}

func resolveDestination(inventoryName string, keywords Keywords, o *options, s *settings.Settings) destination {
	written := cmp.Or(o.text(keywords.Connection, "ansible_connection"), s.Transport)
	d := destination{timeout: time.Duration(s.Timeout) * time.Second}
	d.kind = kindOf(written)
	remoteUser := cmp.Or(keywords.RemoteUser, s.RemoteUser)
	switch {
	case d.kind == kindLocal:
		d.user = localUser()
	case slices.Contains(sshKinds, d.kind):
		d.address = o.text(inventoryName, "ansible_ssh_host", "ansible_host")
		d.user = o.text(remoteUser, "ansible_ssh_user", "ansible_user")
		d.timeout = time.Duration(o.number(s.Timeout, "ansible_ssh_timeout")) * time.Second
		d.ssh = resolveSSH(keywords, o, s)
		if strings.HasPrefix(d.kind, "paramiko") {
			adaptParamiko(&d, o, s)
		}
		d.kind = kindSSH
		if shell := o.text("sh", "ansible_shell_type"); shell == "powershell" || shell == "cmd" {
			o.fail(errors.New("ansible_shell_type says that this is a Windows host, and goplay manages only Linux hosts"))
		}
	case slices.Contains(programKinds, d.kind):
		d.address = o.text(inventoryName, "ansible_"+d.kind+"_host", "ansible_host")
		resolveProgram(&d, inventoryName, remoteUser, o, s)
	default:
		o.fail(unknownKind(written))
	}
	return d
}

func unknownKind(name string) error {
	switch name[strings.LastIndexByte(name, '.')+1:] {
	case "winrm", "psrp", "network_cli", "netconf", "httpapi", "grpc":
		return fmt.Errorf("the connection plugin '%s' is for Windows hosts or network devices, and goplay manages only Linux hosts", name)
	}
	return fmt.Errorf("the connection plugin '%s' was not found; goplay has ssh, local, docker, podman, kubectl and chroot, "+
		"and can't run connection plugins written in Python", name)
}

func resolveSSH(keywords Keywords, o *options, s *settings.Settings) sshOptions {
	return sshOptions{
		port:           o.number(cmp.Or(keywords.Port, s.RemotePort), "ansible_ssh_port", "ansible_port"),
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
}

// adaptParamiko serves Ansible's other SSH client, which has variables of its own and reads no ssh_config.
func adaptParamiko(d *destination, o *options, s *settings.Settings) {
	d.address, d.user = o.text(d.address, "ansible_paramiko_host"), o.text(d.user, "ansible_paramiko_user")
	d.ssh.port = o.number(d.ssh.port, "ansible_paramiko_port")
	d.ssh.password = o.text(d.ssh.password, "ansible_paramiko_password", "ansible_paramiko_pass")
	d.ssh.keyFile = o.text(d.ssh.keyFile, "ansible_paramiko_private_key_file")
	d.ssh.checksHostKey = o.flag(d.ssh.checksHostKey, "ansible_paramiko_host_key_checking")
	d.ssh.args = "-F none " + d.ssh.args
	proxy, _ := s.Option("ANSIBLE_PARAMIKO_PROXY_COMMAND", "paramiko_connection", "proxy_command")
	if proxy = o.text(proxy, "ansible_paramiko_proxy_command"); proxy != "" {
		d.ssh.args = "-o " + shlex.Quote("ProxyCommand="+proxy) + " " + d.ssh.args
	}
}

// sshArguments are in Ansible's order, which matters because ssh keeps the first value that an option gets.
func (d *destination) sshArguments() ([]string, error) {
	args, err := splitArguments("ssh_args", d.ssh.args)
	if err != nil {
		return nil, err
	}
	option := func(wanted bool, lines ...string) {
		for i := 0; wanted && i < len(lines); i++ {
			args = append(args, "-o", lines[i])
		}
	}
	option(d.ssh.pkcs11Provider != "", "KbdInteractiveAuthentication=no", "PreferredAuthentications=publickey",
		"PasswordAuthentication=no", "PKCS11Provider="+quoteOption(d.ssh.pkcs11Provider))
	option(!d.ssh.checksHostKey, "StrictHostKeyChecking=no")
	option(d.ssh.port != 0, "Port="+strconv.Itoa(d.ssh.port))
	option(d.ssh.keyFile != "", "IdentityFile="+quoteOption(settings.AbsolutePath(d.ssh.keyFile)))
	option(d.ssh.password == "", "KbdInteractiveAuthentication=no",
		"PreferredAuthentications=gssapi-with-mic,gssapi-keyex,hostbased,publickey", "PasswordAuthentication=no")
	option(d.user != "", "User="+quoteOption(d.user))
	option(true, "ConnectTimeout="+strconv.Itoa(int(d.timeout.Seconds())))
	own, err := d.ssh.ownArguments()
	return append(args, own...), err
}

// ownArguments are the user's ssh_common_args and ssh_extra_args.
func (s *sshOptions) ownArguments() ([]string, error) {
	common, err := splitArguments("ssh_common_args", s.commonArgs)
	if err != nil {
		return nil, err
	}
	extra, err := splitArguments("ssh_extra_args", s.extraArgs)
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
