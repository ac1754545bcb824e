package settings

import (
	"slices"
	"strings"
)

// inertRows are accepted and not acted on. None changes what a playbook does, and each says why.
func inertRows() []row {
	return slices.Concat(
		inert("only changes what is printed or logged",
			setting(boolean, "AGNOSTIC_BECOME_PROMPT", "AGNOSTIC_BECOME_PROMPT", "privilege_escalation.agnostic_become_prompt", "true"),
			setting(list, "ANSIBLE_COW_ACCEPTLIST", "COW_ACCEPTLIST", "cowsay_enabled_stencils",
				"bud-frogs, bunny, cheese, daemon, default, dragon, elephant-in-snake, elephant, eyes, hellokitty, kitty, "+
					"luke-koala, meow, milk, moofasa, moose, ren, sheep, small, stegosaurus, stimpy, supermilker, three-eyes, "+
					"turkey, turtle, tux, udder, vader-koala, vader, www"),
			setting(text, "ANSIBLE_COW_PATH", "COW_PATH", "cowpath", ""),
			setting(text, "ANSIBLE_COW_SELECTION", "COW_SELECTION", "cow_selection", "default"),
			setting(list, "ANSIBLE_COW_WHITELIST", "COW_WHITELIST", "cow_whitelist", ""),
			setting(boolean, "ANSIBLE_NOCOWS", "NOCOWS", "nocows", "false"),
			setting(boolean, "COMMAND_WARNINGS", "COMMAND_WARNINGS", "command_warnings", "true"),
			setting(boolean, "DEFAULT_DEBUG", "DEBUG", "debug", "false"),
			setting(list, "DEFAULT_LOG_FILTER", "LOG_FILTER", "log_filter", ""),
			setting(boolean, "DEVEL_WARNING", "DEVEL_WARNING", "devel_warning", "true"),
			setting(list, "DISPLAY_TRACEBACK", "DISPLAY_TRACEBACK", "display_traceback", "never"),
			setting(text, "DOCSITE_ROOT_URL", "", "docsite_root_url", "https://docs.ansible.com/ansible-core/"),
			setting(boolean, "GALAXY_DISPLAY_PROGRESS", "GALAXY_DISPLAY_PROGRESS", "galaxy.display_progress", ""),
			setting(integer, "LOG_VERBOSITY", "LOG_VERBOSITY", "log_verbosity", ""),
			setting(boolean, "SYSTEM_WARNINGS", "SYSTEM_WARNINGS", "system_warnings", "true"),
			setting(integer, "ssh.verbosity", "SSH_VERBOSITY", "ssh_connection.verbosity", "0").orVariables("ansible_ssh_verbosity"),
			setting(boolean, "task.deprecation_warnings", "", "", "true").orVariables("ansible_deprecation_warnings"),
			setting(integer, "default.result_indentation", "CALLBACK_RESULT_INDENTATION", "callback_result_indentation", "4"),
		),
		inert("is read by the installed Ansible, in a command that goplay hands to it",
			setting(text, "COLOR_HIGHLIGHT", "COLOR_HIGHLIGHT", "colors.highlight", "white"),
			setting(text, "COLOR_CONSOLE_PROMPT", "COLOR_CONSOLE_PROMPT", "colors.console_prompt", "white"),
			setting(text, "COLOR_DOC_CONSTANT", "COLOR_DOC_CONSTANT", "colors.doc_constant", "dark gray"),
			setting(text, "COLOR_DOC_DEPRECATED", "COLOR_DOC_DEPRECATED", "colors.doc_deprecated", "magenta"),
			setting(text, "COLOR_DOC_LINK", "COLOR_DOC_LINK", "colors.doc_link", "cyan"),
			setting(text, "COLOR_DOC_MODULE", "COLOR_DOC_MODULE", "colors.doc_module", "yellow"),
			setting(text, "COLOR_DOC_PLUGIN", "COLOR_DOC_PLUGIN", "colors.doc_plugin", "yellow"),
			setting(text, "COLOR_DOC_REFERENCE", "COLOR_DOC_REFERENCE", "colors.doc_reference", "magenta"),
			setting(pathSpec, "DOC_FRAGMENT_PLUGIN_PATH", "DOC_FRAGMENT_PLUGINS", "doc_fragment_plugins", "{home}/plugins/doc_fragments:/usr/share/ansible/plugins/doc_fragments"),
			setting(float, "GALAXY_COLLECTION_IMPORT_POLL_FACTOR", "GALAXY_COLLECTION_IMPORT_POLL_FACTOR", "", "1.5"),
			setting(float, "GALAXY_COLLECTION_IMPORT_POLL_INTERVAL", "GALAXY_COLLECTION_IMPORT_POLL_INTERVAL", "", "2.0"),
			setting(path, "GALAXY_COLLECTION_SKELETON", "GALAXY_COLLECTION_SKELETON", "galaxy.collection_skeleton", ""),
			setting(list, "GALAXY_COLLECTION_SKELETON_IGNORE", "GALAXY_COLLECTION_SKELETON_IGNORE", "galaxy.collection_skeleton_ignore", "^.git$, ^.*/.git_keep$"),
			setting(path, "GALAXY_ROLE_SKELETON", "GALAXY_ROLE_SKELETON", "galaxy.role_skeleton", ""),
			setting(list, "GALAXY_ROLE_SKELETON_IGNORE", "GALAXY_ROLE_SKELETON_IGNORE", "galaxy.role_skeleton_ignore", "^.git$, ^.*/.git_keep$"),
			setting(text, "GALAXY_TOKEN", "GALAXY_TOKEN", "galaxy.token", ""),
		),
		inert("is read by Ansible's own connection to a Windows host or a network device",
			setting(path, "ANSIBLE_CONNECTION_PATH", "CONNECTION_PATH", "persistent_connection.ansible_connection_path", ""),
			setting(pathSpec, "DEFAULT_CLICONF_PLUGIN_PATH", "CLICONF_PLUGINS", "cliconf_plugins", "{home}/plugins/cliconf:/usr/share/ansible/plugins/cliconf"),
			setting(pathSpec, "DEFAULT_HTTPAPI_PLUGIN_PATH", "HTTPAPI_PLUGINS", "httpapi_plugins", "{home}/plugins/httpapi:/usr/share/ansible/plugins/httpapi"),
			setting(boolean, "DEFAULT_LIBVIRT_LXC_NOSECLABEL", "LIBVIRT_LXC_NOSECLABEL", "selinux.libvirt_lxc_noseclabel", "false"),
			setting(pathSpec, "DEFAULT_NETCONF_PLUGIN_PATH", "NETCONF_PLUGINS", "netconf_plugins", "{home}/plugins/netconf:/usr/share/ansible/plugins/netconf"),
			setting(pathSpec, "DEFAULT_TERMINAL_PLUGIN_PATH", "TERMINAL_PLUGINS", "terminal_plugins", "{home}/plugins/terminal:/usr/share/ansible/plugins/terminal"),
			setting(text, "NETCONF_SSH_CONFIG", "NETCONF_SSH_CONFIG", "netconf_connection.ssh_config", ""),
			setting(list, "NETWORK_GROUP_MODULES", "NETWORK_GROUP_MODULES", "network_group_modules",
				"eos, nxos, ios, iosxr, junos, enos, ce, vyos, sros, dellos9, dellos10, dellos6, asa, aruba, aireos, bigip, "+
					"ironware, onyx, netconf, exos, voss, slxos"),
			setting(integer, "PERSISTENT_COMMAND_TIMEOUT", "PERSISTENT_COMMAND_TIMEOUT", "persistent_connection.command_timeout", "30"),
			setting(integer, "PERSISTENT_CONNECT_RETRY_TIMEOUT", "PERSISTENT_CONNECT_RETRY_TIMEOUT", "persistent_connection.connect_retry_timeout", "15"),
			setting(integer, "PERSISTENT_CONNECT_TIMEOUT", "PERSISTENT_CONNECT_TIMEOUT", "persistent_connection.connect_timeout", "30"),
			setting(path, "PERSISTENT_CONTROL_PATH_DIR", "PERSISTENT_CONTROL_PATH_DIR", "persistent_connection.control_path_dir", "{home}/pc"),
			setting(integer, "WIN_ASYNC_STARTUP_TIMEOUT", "WIN_ASYNC_STARTUP_TIMEOUT", "win_async_startup_timeout", "5").
				orVariables("ansible_win_async_startup_timeout"),
		),
		inert("matters only with a setting that is not supported",
			setting(list, "GALAXY_IGNORE_INVALID_SIGNATURE_STATUS_CODES", "GALAXY_IGNORE_SIGNATURE_STATUS_CODES", "galaxy.ignore_signature_status_codes", ""),
			setting(text, "GALAXY_REQUIRED_VALID_SIGNATURE_COUNT", "GALAXY_REQUIRED_VALID_SIGNATURE_COUNT", "galaxy.required_valid_signature_count", "1"),
			setting(text, "SSH_AGENT_EXECUTABLE", "SSH_AGENT_EXECUTABLE", "connection.ssh_agent_executable", "ssh-agent"),
			setting(integer, "SSH_AGENT_KEY_LIFETIME", "SSH_AGENT_KEY_LIFETIME", "connection.ssh_agent_key_lifetime", ""),
			setting(text, "ssh.private_key_passphrase", "PRIVATE_KEY_PASSPHRASE", "", "").orVariables("ansible_private_key_passphrase", "ansible_ssh_private_key_passphrase"),
		),
		inert("is read by the Python plugin that uses it",
			setting(boolean, "INVENTORY_CACHE_ENABLED", "INVENTORY_CACHE", "inventory.cache", "false"),
			setting(text, "INVENTORY_CACHE_PLUGIN", "INVENTORY_CACHE_PLUGIN", "inventory.cache_plugin", ""),
			setting(text, "INVENTORY_CACHE_PLUGIN_CONNECTION", "INVENTORY_CACHE_CONNECTION", "inventory.cache_connection", ""),
			setting(text, "INVENTORY_CACHE_PLUGIN_PREFIX", "INVENTORY_CACHE_PLUGIN_PREFIX", "inventory.cache_prefix", "ansible_inventory_"),
			setting(integer, "INVENTORY_CACHE_TIMEOUT", "INVENTORY_CACHE_TIMEOUT", "inventory.cache_timeout", "3600"),
		),
		inert("modules and files travel on the agent's connection",
			setting(boolean, "ANSIBLE_PIPELINING", "PIPELINING", "pipelining connection.pipelining", "false"),
			setting(boolean, "DEFAULT_KEEP_REMOTE_FILES", "KEEP_REMOTE_FILES", "keep_remote_files", "false"),
			setting(text, "DEFAULT_MODULE_COMPRESSION", "", "module_compression", "ZIP_DEFLATED").orVariables("ansible_module_compression"),
			setting(boolean, "ssh.pipelining", "PIPELINING SSH_PIPELINING", "pipelining connection.pipelining ssh_connection.pipelining", "false").
				orVariables("ansible_pipelining", "ansible_ssh_pipelining"),
			setting(text, "ssh.scp_executable", "SCP_EXECUTABLE", "ssh_connection.scp_executable", "scp").orVariables("ansible_scp_executable"),
			setting(text, "ssh.scp_extra_args", "SCP_EXTRA_ARGS", "ssh_connection.scp_extra_args", "").orVariables("ansible_scp_extra_args"),
			setting(text, "ssh.scp_if_ssh", "SCP_IF_SSH", "ssh_connection.scp_if_ssh", "smart"),
			setting(boolean, "ssh.sftp_batch_mode", "SFTP_BATCH_MODE", "ssh_connection.sftp_batch_mode", "true").orVariables("ansible_sftp_batch_mode"),
			setting(text, "ssh.sftp_executable", "SFTP_EXECUTABLE", "ssh_connection.sftp_executable", "sftp").orVariables("ansible_sftp_executable"),
			setting(text, "ssh.sftp_extra_args", "SFTP_EXTRA_ARGS", "ssh_connection.sftp_extra_args", "").orVariables("ansible_sftp_extra_args"),
			setting(text, "ssh.ssh_transfer_method", "SSH_TRANSFER_METHOD", "ssh_connection.transfer_method", "smart").orVariables("ansible_ssh_transfer_method"),
			setting(boolean, "podman.mount_detection", "PODMAN_MOUNT_DETECTION", "", "true").orVariables("ansible_podman_mount_detection"),
			setting(boolean, "podman.ignore_mount_errors", "", "", "true").orVariables("ansible_podman_ignore_mount_errors"),
			setting(text, "podman.privilege_escalation_method", "", "", "auto").orVariables("ansible_podman_privilege_escalation"),
		),
		inert("each user has an agent of its own, so no file is handed from one user to another",
			setting(list, "sh.admin_users", "ADMIN_USERS", "admin_users", "root, toor").orVariables("ansible_admin_users"),
			setting(text, "sh.common_remote_group", "COMMON_REMOTE_GROUP", "common_remote_group", "").orVariables("ansible_common_remote_group"),
			setting(list, "sh.system_tmpdirs", "SYSTEM_TMPDIRS", "system_tmpdirs", "/var/tmp, /tmp").orVariables("ansible_system_tmpdirs"),
			setting(boolean, "sh.world_readable_temp", "SHELL_ALLOW_WORLD_READABLE_TEMP", "allow_world_readable_tmpfiles", "false").
				orVariables("ansible_shell_allow_world_readable_temp"),
		),
		inert("goplay keeps its connections open by itself",
			setting(boolean, "USE_PERSISTENT_CONNECTIONS", "USE_PERSISTENT_CONNECTIONS", "use_persistent_connections", "false"),
			setting(text, "ssh.control_path", "SSH_CONTROL_PATH", "ssh_connection.control_path", "").orVariables("ansible_control_path"),
			setting(text, "ssh.control_path_dir", "SSH_CONTROL_PATH_DIR", "ssh_connection.control_path_dir", "~/.ansible/cp").
				orVariables("ansible_control_path_dir"),
		),
		inert("logins go as with the ssh connection",
			setting(boolean, "PARAMIKO_LOOK_FOR_KEYS", "PARAMIKO_LOOK_FOR_KEYS", "paramiko_connection.look_for_keys", "true"),
			setting(float, "paramiko_ssh.banner_timeout", "PARAMIKO_BANNER_TIMEOUT", "paramiko_connection.banner_timeout", "30"),
			setting(boolean, "paramiko_ssh.pty", "PARAMIKO_PTY", "paramiko_connection.pty", "true"),
			setting(boolean, "paramiko_ssh.record_host_keys", "PARAMIKO_RECORD_HOST_KEYS", "paramiko_connection.record_host_keys", "true"),
			setting(boolean, "paramiko_ssh.use_rsa_sha2_algorithms", "PARAMIKO_USE_RSA_SHA2_ALGORITHMS", "paramiko_connection.use_rsa_sha2_algorithms", "true").
				orVariables("ansible_paramiko_use_rsa_sha2_algorithms"),
		),
		inert("sudo's own text is always left out, and the wait for it is the connection's timeout",
			setting(boolean, "local.become_strip_preamble", "", "", "true").orVariables("ansible_local_become_strip_preamble"),
			setting(integer, "local.become_success_timeout", "", "", "10").orVariables("ansible_local_become_success_timeout"),
		),
		inert("chroot itself says whether it is allowed",
			setting(boolean, "chroot.disable_root_check", "CHROOT_DISABLE_ROOT_CHECK", "chroot_connection.disable_root_check", "false").
				orVariables("ansible_chroot_disable_root_check"),
		),
		inert("the inventory's name always wins over it",
			setting(text, "podman.remote_addr", "PODMAN_HOST", "remote_addr", ""),
		),
		inert("a file system that takes no labels is recognised by its answer",
			setting(list, "DEFAULT_SELINUX_SPECIAL_FS", "SELINUX_SPECIAL_FS", "selinux.special_context_filesystems", "fuse, nfs, vboxsf, ramfs, 9p, vfat"),
		),
		inert("a loop installs the same packages in one call or in many",
			setting(list, "DEFAULT_SQUASH_ACTIONS", "SQUASH_ACTIONS", "squash_actions", "apk, apt, dnf, homebrew, openbsd_pkg, pacman, pip, pkgng, yum, zypper"),
		),
		inert("tunes Ansible's own processes, files and caches",
			setting(list, "DEFAULT_CALLABLE_WHITELIST", "CALLABLE_WHITELIST", "callable_whitelist", ""),
			setting(float, "DEFAULT_INTERNAL_POLL_INTERVAL", "", "internal_poll_interval", "0.001"),
			setting(path, "DEFAULT_LOCAL_TMP", "LOCAL_TEMP", "local_tmp", "{home}/tmp"),
			setting(boolean, "DEFAULT_SU", "SU", "su", "false"),
			setting(path, "GALAXY_CACHE_DIR", "GALAXY_CACHE_DIR", "galaxy.cache_dir", "{home}/galaxy_cache"),
			setting(boolean, "MODULE_STRICT_UTF8_RESPONSE", "MODULE_STRICT_UTF8_RESPONSE", "module_strict_utf8_response", "true"),
			setting(boolean, "OLD_PLUGIN_CACHE_CLEARING", "OLD_PLUGIN_CACHE_CLEAR", "old_plugin_cache_clear", "false"),
			setting(integer, "WORKER_SHUTDOWN_POLL_COUNT", "WORKER_SHUTDOWN_POLL_COUNT", "", "0"),
			setting(float, "WORKER_SHUTDOWN_POLL_DELAY", "WORKER_SHUTDOWN_POLL_DELAY", "", "0.1"),
		),
	)
}

func inert(because string, rows ...row) []row {
	for i := range rows {
		rows[i].inert = because
	}
	return rows
}

// InertSources lists the sources that are declared to have no effect: environment variables, keys as "section.key",
// and variables of a playbook.
func InertSources() []string {
	var sources []string
	for _, r := range inertRows() {
		for short := range strings.FieldsSeq(r.variables) {
			name, _ := variableName(short)
			sources = append(sources, name)
		}
		for short := range strings.FieldsSeq(r.keys) {
			section, key, _ := keyName(short)
			sources = append(sources, section+"."+key)
		}
		sources = append(sources, r.hostVariables...)
	}
	return sources
}
