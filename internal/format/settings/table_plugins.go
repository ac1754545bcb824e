package settings

import (
	"slices"
	"strings"
)

// The options of connections and become methods, which are read for each task through a Reader.

func sshRows() []row {
	return []row{
		setting(text, "ssh.host", "", "", "").orVariables("ansible_host", "ansible_ssh_host"),
		setting(integer, "ssh.port", "REMOTE_PORT", "remote_port", "").orVariables("ansible_port", "ansible_ssh_port"),
		setting(text, "ssh.remote_user", "REMOTE_USER", "remote_user", "").withFlag("--user").orVariables("ansible_user", "ansible_ssh_user"),
		setting(text, "ssh.password", "", "", "").orVariables("ansible_password", "ansible_ssh_pass", "ansible_ssh_password"),
		setting(path, "ssh.private_key_file", "PRIVATE_KEY_FILE", "private_key_file", "").
			withFlag("--private-key").orVariables("ansible_private_key_file", "ansible_ssh_private_key_file"),
		setting(integer, "ssh.timeout", "TIMEOUT SSH_TIMEOUT", "timeout ssh_connection.timeout", "10").
			withFlag("--timeout").orVariables("ansible_ssh_timeout"),
		setting(boolean, "ssh.host_key_checking", "HOST_KEY_CHECKING SSH_HOST_KEY_CHECKING", "host_key_checking ssh_connection.host_key_checking", "true").
			orVariables("ansible_host_key_checking", "ansible_ssh_host_key_checking"),
		setting(text, "ssh.ssh_args", "SSH_ARGS", "ssh_connection.ssh_args", "-C -o ControlMaster=auto -o ControlPersist=60s").
			orVariables("ansible_ssh_args"),
		setting(text, "ssh.ssh_common_args", "SSH_COMMON_ARGS", "ssh_connection.ssh_common_args", "").
			withFlag("--ssh-common-args").orVariables("ansible_ssh_common_args"),
		setting(text, "ssh.ssh_extra_args", "SSH_EXTRA_ARGS", "ssh_connection.ssh_extra_args", "").
			withFlag("--ssh-extra-args").orVariables("ansible_ssh_extra_args"),
		setting(text, "ssh.ssh_executable", "SSH_EXECUTABLE", "ssh_connection.ssh_executable", "ssh").orVariables("ansible_ssh_executable"),
		setting(integer, "ssh.reconnection_retries", "SSH_RETRIES", "connection.retries ssh_connection.retries", "0").
			orVariables("ansible_ssh_retries"),
		setting(text, "ssh.sshpass_prompt", "SSHPASS_PROMPT", "ssh_connection.sshpass_prompt", "").orVariables("ansible_sshpass_prompt"),
		setting(text, "ssh.pkcs11_provider", "PKCS11_PROVIDER", "ssh_connection.pkcs11_provider", "").orVariables("ansible_ssh_pkcs11_provider"),
		setting(boolean, "ssh.use_tty", "SSH_USETTY", "ssh_connection.usetty", "true").orVariables("ansible_ssh_use_tty"),
	}
}

func paramikoRows() []row {
	return []row{
		setting(text, "paramiko_ssh.remote_addr", "", "", "").orVariables("ansible_host", "ansible_ssh_host", "ansible_paramiko_host"),
		setting(integer, "paramiko_ssh.port", "REMOTE_PORT REMOTE_PARAMIKO_PORT", "remote_port paramiko_connection.remote_port", "").
			orVariables("ansible_port", "ansible_ssh_port", "ansible_paramiko_port"),
		setting(text, "paramiko_ssh.remote_user", "REMOTE_USER PARAMIKO_REMOTE_USER", "remote_user paramiko_connection.remote_user", "").
			withFlag("--user").orVariables("ansible_user", "ansible_ssh_user", "ansible_paramiko_user"),
		setting(text, "paramiko_ssh.password", "", "", "").
			orVariables("ansible_password", "ansible_ssh_pass", "ansible_ssh_password", "ansible_paramiko_pass", "ansible_paramiko_password"),
		setting(path, "paramiko_ssh.private_key_file", "PRIVATE_KEY_FILE PARAMIKO_PRIVATE_KEY_FILE", "private_key_file paramiko_connection.private_key_file", "").
			withFlag("--private-key").orVariables("ansible_private_key_file", "ansible_ssh_private_key_file", "ansible_paramiko_private_key_file"),
		setting(integer, "paramiko_ssh.timeout", "TIMEOUT SSH_TIMEOUT PARAMIKO_TIMEOUT", "timeout ssh_connection.timeout paramiko_connection.timeout", "10").
			withFlag("--timeout").orVariables("ansible_ssh_timeout", "ansible_paramiko_timeout"),
		setting(boolean, "paramiko_ssh.host_key_checking", "HOST_KEY_CHECKING SSH_HOST_KEY_CHECKING PARAMIKO_HOST_KEY_CHECKING",
			"host_key_checking paramiko_connection.host_key_checking", "true").
			orVariables("ansible_host_key_checking", "ansible_ssh_host_key_checking", "ansible_paramiko_host_key_checking"),
		setting(boolean, "paramiko_ssh.host_key_auto_add", "PARAMIKO_HOST_KEY_AUTO_ADD", "paramiko_connection.host_key_auto_add", ""),
		setting(text, "paramiko_ssh.proxy_command", "PARAMIKO_PROXY_COMMAND", "paramiko_connection.proxy_command", "").
			orVariables("ansible_paramiko_proxy_command"),
	}
}

func containerRows() []row {
	return []row{
		setting(text, "docker.docker_extra_args", "", "docker_connection.extra_cli_args", "").orVariables("ansible_docker_extra_args"),
		setting(text, "docker.working_dir", "DOCKER_WORKING_DIR", "docker_connection.working_dir", "").orVariables("ansible_docker_working_dir"),
		setting(boolean, "docker.privileged", "DOCKER_PRIVILEGED", "docker_connection.privileged", "false").orVariables("ansible_docker_privileged"),
		setting(integer, "docker.container_timeout", "TIMEOUT DOCKER_TIMEOUT", "timeout docker_connection.timeout", "10").
			withFlag("--timeout").orVariables("ansible_docker_timeout"),
		setting(text, "podman.podman_executable", "PODMAN_EXECUTABLE", "podman_executable", "podman").orVariables("ansible_podman_executable"),
		setting(text, "podman.podman_extra_args", "PODMAN_EXTRA_ARGS", "podman_extra_args", "").orVariables("ansible_podman_extra_args"),
		setting(text, "chroot.chroot_exe", "CHROOT_EXE", "chroot_connection.exe", "chroot").orVariables("ansible_chroot_exe"),
	}
}

func nativeBecomeMethodRows() []row {
	return slices.Concat(becomeMethodRows("sudo"), becomeMethodRows("su"), becomeMethodRows("doas"))
}

// becomeMethodRows are the options that every become method has: each under a general name, and one of its own.
func becomeMethodRows(method string) []row {
	variable, key, hostVariable := strings.ToUpper(method)+"_", method+"_become_plugin.", "ansible_"+method+"_"
	return []row{
		setting(text, method+".become_user", "BECOME_USER "+variable+"USER", "privilege_escalation.become_user "+key+"user", "root").
			withFlag("--become-user").orVariables("ansible_become_user", hostVariable+"user"),
		setting(text, method+".become_exe", "BECOME_EXE "+variable+"EXE", "privilege_escalation.become_exe "+key+"executable", method).
			orVariables("ansible_become_exe", hostVariable+"exe"),
		setting(text, method+".become_flags", "BECOME_FLAGS "+variable+"FLAGS", "privilege_escalation.become_flags "+key+"flags", "").
			orVariables("ansible_become_flags", hostVariable+"flags"),
		setting(text, method+".become_pass", "BECOME_PASS "+variable+"PASS", key+"password", "").
			orVariables("ansible_become_password", "ansible_become_pass", hostVariable+"pass"),
		setting(list, method+".prompt_l10n", variable+"PROMPT_L10N", key+"localized_prompts", "").orVariables(hostVariable + "prompt_l10n"),
	}
}

// unsupportedPluginRows are refused by the task that would use them.
func unsupportedPluginRows() []row {
	const showsSecret = "it would show in kubectl's arguments: put it in a kubeconfig, and set ansible_kubectl_kubeconfig"
	return []row{
		setting(text, "ssh.private_key", "PRIVATE_KEY", "", "").
			orVariables("ansible_private_key", "ansible_ssh_private_key").refused("load the key into ssh-agent, or name its file"),
		setting(text, "ssh.password_mechanism", "SSH_PASSWORD_MECHANISM", "ssh_connection.password_mechanism", "ssh_askpass").
			orVariables("ansible_ssh_password_mechanism").oneOf("ssh_askpass", "sshpass").refused("a password that is given is always used"),
		setting(text, "sudo.sudo_chdir", "SUDO_CHDIR", "sudo_become_plugin.chdir", "").
			orVariables("ansible_sudo_chdir").refused("put --chdir in become_flags"),
		setting(integer, "podman.container_timeout", "PODMAN_TIMEOUT", "podman_timeout", "0").
			orVariables("ansible_podman_timeout").refused("use the timeout keyword"),
		setting(text, "chroot.executable", "", "", "/bin/sh").orVariables("ansible_executable").refused("set ansible_shell_executable"),
		setting(text, "kubectl.kubectl_token", "$K8S_AUTH_TOKEN $K8S_AUTH_API_KEY", "", "").
			orVariables("ansible_kubectl_token", "ansible_kubectl_api_key").refused(showsSecret),
		setting(text, "kubectl.kubectl_password", "$K8S_AUTH_PASSWORD", "", "").orVariables("ansible_kubectl_password").refused(showsSecret),
	}
}
