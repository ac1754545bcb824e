package settings

import (
	"slices"
	"strings"
)

// table lists every setting. ANSIBLE_HOME comes first because other defaults build on it.
// A row without a field is read by its name, through a Reader or Lookup.
func (s *Settings) table() []section {
	return []section{
		{"Running", s.runningRows()},
		{"Facts", s.factRows()},
		{"Variables and templates", s.variableRows()},
		{"Search paths", s.searchPathRows()},
		{"Inventory", s.inventoryRows()},
		{"Connections", slices.Concat(s.connectionRows(), sshRows(), paramikoRows(), containerRows())},
		{"Becoming another user", slices.Concat(s.becomeRows(), nativeBecomeMethodRows())},
		{"Vault", s.vaultRows()},
		{"Galaxy", s.galaxyRows()},
		{"Output", s.outputRows()},
		{"Not supported", slices.Concat(s.unsupportedRows(), unsupportedPluginRows())},
		{"Accepted, with no effect", inertRows()},
	}
}

func (s *Settings) runningRows() []row {
	return []row{
		setting(path, "ANSIBLE_HOME", "HOME", "home", "~/.ansible").into(&s.Home),
		setting(integer, "DEFAULT_FORKS", "FORKS", "forks", "5").into(&s.Forks).withFlag("--forks"),
		setting(list, "TAGS_RUN", "RUN_TAGS", "tags.run", "").into(&s.Tags).withFlag("--tags"),
		setting(list, "TAGS_SKIP", "SKIP_TAGS", "tags.skip", "").into(&s.SkipTags).withFlag("--skip-tags"),
		setting(boolean, "DIFF_ALWAYS", "DIFF_ALWAYS", "diff.always", "false").into(&s.Diff).withFlag("--diff"),
		setting(text, "DEFAULT_STRATEGY", "STRATEGY", "strategy", "linear").into(&s.Strategy),
		setting(boolean, "DEFAULT_FORCE_HANDLERS", "FORCE_HANDLERS", "force_handlers", "false").into(&s.ForceHandlers).withFlag("--force-handlers"),
		setting(boolean, "ANY_ERRORS_FATAL", "ANY_ERRORS_FATAL", "any_errors_fatal", "false").into(&s.AnyErrorsFatal),
		setting(integer, "TASK_TIMEOUT", "TASK_TIMEOUT", "task_timeout", "0").into(&s.TaskTimeout),
		setting(boolean, "ENABLE_TASK_DEBUGGER", "ENABLE_TASK_DEBUGGER", "enable_task_debugger", "false").into(&s.EnableDebugger),
		setting(boolean, "TASK_DEBUGGER_IGNORE_ERRORS", "TASK_DEBUGGER_IGNORE_ERRORS", "task_debugger_ignore_errors", "true").
			into(&s.DebuggerIgnoresErrors),
		setting(integer, "DEFAULT_POLL_INTERVAL", "POLL_INTERVAL", "poll_interval", "15").into(&s.PollInterval).withFlag("--poll"),
		setting(text, "sh.async_dir", "ASYNC_DIR", "async_dir", "~/.ansible_async").into(&s.AsyncDir).orVariables("ansible_async_dir"),
		setting(boolean, "DEFAULT_NO_LOG", "NO_LOG", "no_log", "false").into(&s.NoLog),
		setting(boolean, "DEFAULT_NO_TARGET_SYSLOG", "NO_TARGET_SYSLOG", "no_target_syslog", "false").orVariables("ansible_no_target_syslog"),
		setting(text, "DEFAULT_SYSLOG_FACILITY", "SYSLOG_FACILITY", "syslog_facility", "LOG_USER").orVariables("ansible_syslog_facility"),
		setting(text, "TARGET_LOG_INFO", "TARGET_LOG_INFO", "target_log_info", "").orVariables("ansible_target_log_info"),
		setting(boolean, "ERROR_ON_MISSING_HANDLER", "ERROR_ON_MISSING_HANDLER", "error_on_missing_handler", "true").into(&s.ErrorOnMissingHandler),
		setting(boolean, "INVALID_TASK_ATTRIBUTE_FAILED", "INVALID_TASK_ATTRIBUTE_FAILED", "invalid_task_attribute_failed", "true").
			into(&s.InvalidTaskAttributeFailed),
		setting(boolean, "RETRY_FILES_ENABLED", "RETRY_FILES_ENABLED", "retry_files_enabled", "false").into(&s.RetryFilesEnabled),
		setting(path, "RETRY_FILES_SAVE_PATH", "RETRY_FILES_SAVE_PATH", "retry_files_save_path", "").into(&s.RetryFilesSavePath),
		setting(integer, "MAX_FILE_SIZE_FOR_DIFF", "MAX_DIFF_SIZE", "max_diff_size", "104448").into(&s.MaxDiffSize),
		setting(text, "DEFAULT_MODULE_NAME", "", "module_name", "command").into(&s.ModuleName).withFlag("--module-name"),
		setting(text, "DEFAULT_MODULE_ARGS", "MODULE_ARGS", "module_args", "").into(&s.ModuleArgs).withFlag("--args"),
	}
}

func (s *Settings) factRows() []row {
	return []row{
		setting(text, "DEFAULT_GATHERING", "GATHERING", "gathering", "implicit").into(&s.Gathering).oneOf("implicit", "explicit", "smart"),
		setting(list, "FACTS_MODULES", "FACTS_MODULES", "facts_modules", "smart").into(&s.FactsModules).orVariables("ansible_facts_modules"),
		setting(list, "DEFAULT_GATHER_SUBSET", "GATHER_SUBSET", "gather_subset", "").into(&s.GatherSubset),
		setting(integer, "DEFAULT_GATHER_TIMEOUT", "GATHER_TIMEOUT", "gather_timeout", "").into(&s.GatherTimeout),
		setting(text, "DEFAULT_FACT_PATH", "FACT_PATH", "fact_path", "").into(&s.FactPath),
		setting(boolean, "INJECT_FACTS_AS_VARS", "INJECT_FACT_VARS", "inject_facts_as_vars", "true").into(&s.InjectFactsAsVars),
		setting(text, "CACHE_PLUGIN", "CACHE_PLUGIN", "fact_caching", "memory").into(&s.FactCaching),
		setting(text, "CACHE_PLUGIN_CONNECTION", "CACHE_PLUGIN_CONNECTION", "fact_caching_connection", ""),
		setting(text, "CACHE_PLUGIN_PREFIX", "CACHE_PLUGIN_PREFIX", "fact_caching_prefix", "ansible_facts"),
		// The cache reads the same keys again, as a path and with no default.
		setting(path, "jsonfile._uri", "CACHE_PLUGIN_CONNECTION", "fact_caching_connection", "").into(&s.FactCachingConnection),
		setting(text, "jsonfile._prefix", "CACHE_PLUGIN_PREFIX", "fact_caching_prefix", "").into(&s.FactCachingPrefix),
		setting(integer, "CACHE_PLUGIN_TIMEOUT", "CACHE_PLUGIN_TIMEOUT", "fact_caching_timeout", "86400").into(&s.FactCachingTimeout),
	}
}

func (s *Settings) variableRows() []row {
	return []row{
		setting(text, "DEFAULT_HASH_BEHAVIOUR", "HASH_BEHAVIOUR", "hash_behaviour", "replace").into(&s.HashBehaviour).oneOf("replace", "merge"),
		setting(boolean, "DEFAULT_PRIVATE_ROLE_VARS", "PRIVATE_ROLE_VARS", "private_role_vars", "false").into(&s.PrivateRoleVars),
		setting(text, "PLAYBOOK_VARS_ROOT", "PLAYBOOK_VARS_ROOT", "playbook_vars_root", "top").
			into(&s.PlaybookVarsRoot).oneOf("top", "bottom", "all"),
		setting(list, "VARIABLE_PRECEDENCE", "PRECEDENCE", "precedence", "all_inventory, groups_inventory, all_plugins_inventory, all_plugins_play, groups_plugins_inventory, groups_plugins_play").
			into(&s.VariablePrecedence),
		setting(list, "VARIABLE_PLUGINS_ENABLED", "VARS_ENABLED", "vars_plugins_enabled", "host_group_vars").into(&s.VarsPlugins),
		setting(text, "RUN_VARS_PLUGINS", "RUN_VARS_PLUGINS", "run_vars_plugins", "demand").into(&s.RunVarsPlugins).oneOf("demand", "start"),
		setting(text, "host_group_vars.stage", "VARS_PLUGIN_STAGE", "vars_host_group_vars.stage", "").
			into(&s.VarsFilesStage).oneOf("task", "inventory", "all"),
		setting(boolean, "CONDITIONAL_BARE_VARS", "CONDITIONAL_BARE_VARS", "conditional_bare_variables", ""),
		setting(list, "YAML_FILENAME_EXTENSIONS", "YAML_FILENAME_EXT", "yaml_valid_extensions", ".yml, .yaml, .json").into(&s.YAMLExtensions),
		setting(text, "DUPLICATE_YAML_DICT_KEY", "DUPLICATE_YAML_DICT_KEY", "duplicate_dict_key", "warn").
			into(&s.DuplicateDictKey).oneOf("warn", "error", "ignore"),
		setting(boolean, "DEFAULT_UNDEFINED_VAR_BEHAVIOR", "ERROR_ON_UNDEFINED_VARS", "error_on_undefined_vars", "true").
			into(&s.ErrorOnUndefinedVars),
		setting(boolean, "DEFAULT_JINJA2_NATIVE", "JINJA2_NATIVE", "jinja2_native", "false").into(&s.Jinja2Native),
		setting(list, "DEFAULT_JINJA2_EXTENSIONS", "JINJA2_EXTENSIONS", "jinja2_extensions", "").into(&s.Jinja2Extensions),
		setting(text, "DEFAULT_MANAGED_STR", "", "ansible_managed", "Ansible managed").into(&s.AnsibleManaged),
		setting(boolean, "DEFAULT_ALLOW_UNSAFE_LOOKUPS", "", "allow_unsafe_lookups", "false").into(&s.AllowUnsafeLookups),
		setting(text, "DEFAULT_NULL_REPRESENTATION", "NULL_REPRESENTATION", "null_representation", "").into(&s.NullRepresentation),
		setting(list, "STRING_TYPE_FILTERS", "STRING_TYPE_FILTERS", "jinja2.dont_type_filters", "string, to_json, to_nice_json, to_yaml, to_nice_yaml, ppretty, json").
			into(&s.StringTypeFilters),
		setting(boolean, "ALLOW_BROKEN_CONDITIONALS", "ALLOW_BROKEN_CONDITIONALS", "allow_broken_conditionals", "false").
			into(&s.AllowBrokenConditionals),
		setting(boolean, "ALLOW_EMBEDDED_TEMPLATES", "ALLOW_EMBEDDED_TEMPLATES", "allow_embedded_templates", "true").into(&s.AllowEmbeddedTemplates),
	}
}

func (s *Settings) searchPathRows() []row {
	paths := func(kind string) func([]string) { return func(dirs []string) { s.PluginPaths[kind] = dirs } }
	return []row{
		setting(path, "PLAYBOOK_DIR", "PLAYBOOK_DIR", "playbook_dir", "").into(&s.PlaybookDir).withFlag("--playbook-dir"),
		setting(pathSpec, "DEFAULT_ROLES_PATH", "ROLES_PATH", "roles_path", "{home}/roles:/usr/share/ansible/roles:/etc/ansible/roles").
			into(&s.RolesPath),
		setting(pathSpec, "COLLECTIONS_PATHS", "COLLECTIONS_PATHS COLLECTIONS_PATH", "collections_paths collections_path", "{home}/collections:/usr/share/ansible/collections").
			into(&s.CollectionsPaths),
		setting(boolean, "COLLECTIONS_SCAN_SYS_PATH", "COLLECTIONS_SCAN_SYS_PATH", "collections_scan_sys_path", "true").
			into(&s.CollectionsScanSysPath),
		setting(pathSpec, "DEFAULT_MODULE_PATH", "LIBRARY", "library", "{home}/plugins/modules:/usr/share/ansible/plugins/modules").
			into(&s.ModulePath).withFlag("--module-path"),
		setting(pathSpec, "DEFAULT_MODULE_UTILS_PATH", "MODULE_UTILS", "module_utils", "{home}/plugins/module_utils:/usr/share/ansible/plugins/module_utils").
			into(&s.ModuleUtilsPath),
		setting(pathSpec, "DEFAULT_ACTION_PLUGIN_PATH", "ACTION_PLUGINS", "action_plugins", "{home}/plugins/action:/usr/share/ansible/plugins/action").
			into(paths("action")),
		setting(pathSpec, "DEFAULT_FILTER_PLUGIN_PATH", "FILTER_PLUGINS", "filter_plugins", "{home}/plugins/filter:/usr/share/ansible/plugins/filter").
			into(paths("filter")),
		setting(pathSpec, "DEFAULT_TEST_PLUGIN_PATH", "TEST_PLUGINS", "test_plugins", "{home}/plugins/test:/usr/share/ansible/plugins/test").
			into(paths("test")),
		setting(pathSpec, "DEFAULT_LOOKUP_PLUGIN_PATH", "LOOKUP_PLUGINS", "lookup_plugins", "{home}/plugins/lookup:/usr/share/ansible/plugins/lookup").
			into(paths("lookup")),
		setting(pathSpec, "DEFAULT_CALLBACK_PLUGIN_PATH", "CALLBACK_PLUGINS", "callback_plugins", "{home}/plugins/callback:/usr/share/ansible/plugins/callback").
			into(paths("callback")),
		setting(pathSpec, "DEFAULT_INVENTORY_PLUGIN_PATH", "INVENTORY_PLUGINS", "inventory_plugins", "{home}/plugins/inventory:/usr/share/ansible/plugins/inventory").
			into(paths("inventory")),
		setting(pathSpec, "DEFAULT_VARS_PLUGIN_PATH", "VARS_PLUGINS", "vars_plugins", "{home}/plugins/vars:/usr/share/ansible/plugins/vars").
			into(paths("vars")),
		setting(pathSpec, "DEFAULT_STRATEGY_PLUGIN_PATH", "STRATEGY_PLUGINS", "strategy_plugins", "{home}/plugins/strategy:/usr/share/ansible/plugins/strategy").
			into(paths("strategy")),
		setting(pathSpec, "DEFAULT_CONNECTION_PLUGIN_PATH", "CONNECTION_PLUGINS", "connection_plugins", "{home}/plugins/connection:/usr/share/ansible/plugins/connection").
			into(paths("connection")),
		setting(pathSpec, "DEFAULT_CACHE_PLUGIN_PATH", "CACHE_PLUGINS", "cache_plugins", "{home}/plugins/cache:/usr/share/ansible/plugins/cache").
			into(paths("cache")),
		setting(pathSpec, "BECOME_PLUGIN_PATH", "BECOME_PLUGINS", "become_plugins", "{home}/plugins/become:/usr/share/ansible/plugins/become").
			into(paths("become")),
		setting(path, "PLUGIN_FILTERS_CFG", "", "plugin_filters_cfg", "").into(&s.PluginFilters),
	}
}

func (s *Settings) inventoryRows() []row {
	return []row{
		setting(pathList, "DEFAULT_HOST_LIST", "INVENTORY", "inventory", "/etc/ansible/hosts").into(&s.Inventory).withFlag("--inventory"),
		setting(list, "INVENTORY_ENABLED", "INVENTORY_ENABLED", "inventory.enable_plugins", "host_list, script, auto, yaml, ini, toml").
			into(&s.InventoryPlugins),
		setting(list, "INVENTORY_IGNORE_EXTS", "INVENTORY_IGNORE", "inventory_ignore_extensions inventory.ignore_extensions", "").
			into(&s.InventoryIgnoreExtensions),
		setting(list, "INVENTORY_IGNORE_PATTERNS", "INVENTORY_IGNORE_REGEX", "inventory_ignore_patterns inventory.ignore_patterns", "").
			into(&s.InventoryIgnorePatterns),
		setting(boolean, "INVENTORY_UNPARSED_IS_FAILED", "INVENTORY_UNPARSED_FAILED", "inventory.unparsed_is_failed", "false").
			into(&s.InventoryUnparsedFails),
		setting(boolean, "INVENTORY_ANY_UNPARSED_IS_FAILED", "INVENTORY_ANY_UNPARSED_IS_FAILED", "inventory.any_unparsed_is_failed", "false").
			into(&s.InventoryAnyUnparsedFails),
		setting(boolean, "INVENTORY_UNPARSED_WARNING", "INVENTORY_UNPARSED_WARNING", "inventory.inventory_unparsed_warning", "true").
			into(&s.InventoryUnparsedWarning),
		setting(boolean, "INVENTORY_EXPORT", "INVENTORY_EXPORT", "inventory.export", "false").into(&s.InventoryExport).withFlag("--export"),
		setting(text, "HOST_PATTERN_MISMATCH", "HOST_PATTERN_MISMATCH", "inventory.host_pattern_mismatch", "warning").
			into(&s.HostPatternMismatch).oneOf("warning", "error", "ignore"),
		setting(text, "TRANSFORM_INVALID_GROUP_CHARS", "TRANSFORM_INVALID_GROUP_CHARS", "force_valid_group_names", "never").
			into(&s.TransformGroupChars).oneOf("always", "never", "ignore", "silently"),
		setting(boolean, "LOCALHOST_WARNING", "LOCALHOST_WARNING", "localhost_warning", "true").into(&s.LocalhostWarning),
		setting(list, "yaml.yaml_extensions", "YAML_FILENAME_EXT INVENTORY_PLUGIN_EXTS", "yaml_valid_extensions inventory_plugin_yaml.yaml_valid_extensions", ".yaml, .yml, .json").
			into(&s.InventoryYAMLExtensions),
		setting(boolean, "script.always_show_stderr", "INVENTORY_PLUGIN_SCRIPT_STDERR", "inventory_plugin_script.always_show_stderr", "true").
			into(&s.InventoryScriptShowStderr),
		setting(boolean, "constructed.use_extra_vars", "INVENTORY_USE_EXTRA_VARS", "inventory_plugins.use_extra_vars", "false").
			into(&s.InventoryUseExtraVars),
	}
}

func (s *Settings) connectionRows() []row {
	return []row{
		setting(text, "DEFAULT_TRANSPORT", "TRANSPORT", "transport", "ssh").into(&s.Transport).withFlag("--connection"),
		setting(text, "DEFAULT_REMOTE_USER", "REMOTE_USER", "remote_user", "").into(&s.RemoteUser).withFlag("--user"),
		setting(integer, "DEFAULT_REMOTE_PORT", "REMOTE_PORT", "remote_port", "").into(&s.RemotePort),
		setting(path, "DEFAULT_PRIVATE_KEY_FILE", "PRIVATE_KEY_FILE", "private_key_file", "").into(&s.PrivateKeyFile).withFlag("--private-key"),
		setting(boolean, "DEFAULT_ASK_PASS", "ASK_PASS", "ask_pass", "false").into(&s.AskPass).withFlag("--ask-pass"),
		setting(path, "CONNECTION_PASSWORD_FILE", "CONNECTION_PASSWORD_FILE", "connection_password_file", "").
			into(&s.ConnectionPasswordFile).withFlag("--connection-password-file"),
		setting(integer, "DEFAULT_TIMEOUT", "TIMEOUT", "timeout", "10").into(&s.Timeout).withFlag("--timeout"),
		setting(boolean, "HOST_KEY_CHECKING", "HOST_KEY_CHECKING", "host_key_checking", "true"),
		setting(text, "sh.remote_tmp", "REMOTE_TEMP REMOTE_TMP", "remote_tmp", "~/.ansible/tmp").into(&s.RemoteTmp).orVariables("ansible_remote_tmp"),
		setting(text, "DEFAULT_EXECUTABLE", "EXECUTABLE", "executable", "/bin/sh").into(&s.Executable),
		setting(text, "INTERPRETER_PYTHON", "PYTHON_INTERPRETER", "interpreter_python", "auto").orVariables("ansible_python_interpreter"),
		setting(list, "INTERPRETER_PYTHON_FALLBACK", "", "", strings.Join(s.Dialect.PythonCandidates, ", ")).
			orVariables("ansible_interpreter_python_fallback"),
	}
}

func (s *Settings) becomeRows() []row {
	return []row{
		setting(boolean, "DEFAULT_BECOME", "BECOME", "privilege_escalation.become", "false").into(&s.Become).withFlag("--become"),
		setting(text, "DEFAULT_BECOME_METHOD", "BECOME_METHOD", "privilege_escalation.become_method", "sudo").
			into(&s.BecomeMethod).withFlag("--become-method"),
		setting(text, "DEFAULT_BECOME_USER", "BECOME_USER", "privilege_escalation.become_user", "root").withFlag("--become-user"),
		setting(text, "DEFAULT_BECOME_EXE", "BECOME_EXE", "privilege_escalation.become_exe", ""),
		setting(text, "DEFAULT_BECOME_FLAGS", "BECOME_FLAGS", "privilege_escalation.become_flags", ""),
		setting(boolean, "DEFAULT_BECOME_ASK_PASS", "BECOME_ASK_PASS", "privilege_escalation.become_ask_pass", "false").
			into(&s.AskBecomePass).withFlag("--ask-become-pass"),
		setting(path, "BECOME_PASSWORD_FILE", "BECOME_PASSWORD_FILE", "become_password_file", "").
			into(&s.BecomePasswordFile).withFlag("--become-password-file"),
		setting(boolean, "BECOME_ALLOW_SAME_USER", "BECOME_ALLOW_SAME_USER", "privilege_escalation.become_allow_same_user", "false").
			into(&s.BecomeAllowSameUser),
	}
}

func (s *Settings) vaultRows() []row {
	return []row{
		setting(path, "DEFAULT_VAULT_PASSWORD_FILE", "VAULT_PASSWORD_FILE", "vault_password_file", "").
			into(&s.VaultPasswordFile).withFlag("--vault-password-file"),
		setting(boolean, "DEFAULT_ASK_VAULT_PASS", "ASK_VAULT_PASS", "ask_vault_pass", "false").into(&s.AskVaultPass).withFlag("--ask-vault-pass"),
		setting(list, "DEFAULT_VAULT_IDENTITY_LIST", "VAULT_IDENTITY_LIST", "vault_identity_list", "").
			into(&s.VaultIdentities).withFlag("--vault-id"),
		setting(text, "DEFAULT_VAULT_IDENTITY", "VAULT_IDENTITY", "vault_identity", "default").into(&s.VaultIdentity),
		setting(boolean, "DEFAULT_VAULT_ID_MATCH", "VAULT_ID_MATCH", "vault_id_match", "false").into(&s.VaultIDMatch),
		setting(text, "DEFAULT_VAULT_ENCRYPT_IDENTITY", "VAULT_ENCRYPT_IDENTITY", "vault_encrypt_identity", "").
			into(&s.VaultEncryptIdentity).withFlag("--encrypt-vault-id"),
		setting(text, "VAULT_ENCRYPT_SALT", "VAULT_ENCRYPT_SALT", "vault_encrypt_salt", "").into(&s.VaultEncryptSalt),
		setting(text, "EDITOR", "EDITOR $EDITOR", "editor", "vi").into(&s.Editor),
		setting(text, "PAGER", "PAGER $PAGER", "pager", "less").into(&s.Pager),
	}
}

func (s *Settings) galaxyRows() []row {
	return []row{
		setting(text, "GALAXY_SERVER", "GALAXY_SERVER", "galaxy.server", "https://galaxy.ansible.com").into(&s.GalaxyServer).withFlag("--server"),
		setting(list, "GALAXY_SERVER_LIST", "GALAXY_SERVER_LIST", "galaxy.server_list", "").into(&s.GalaxyServers),
		setting(integer, "GALAXY_SERVER_TIMEOUT", "GALAXY_SERVER_TIMEOUT", "galaxy.server_timeout", "60").
			into(&s.GalaxyTimeout).withFlag("--timeout"),
		setting(boolean, "GALAXY_IGNORE_CERTS", "GALAXY_IGNORE", "galaxy.ignore_certs", "").into(&s.GalaxyIgnoreCerts).withFlag("--ignore-certs"),
		setting(path, "GALAXY_TOKEN_PATH", "GALAXY_TOKEN_PATH", "galaxy.token_path", "{home}/galaxy_token").into(&s.GalaxyTokenPath),
		setting(path, "GALAXY_GPG_KEYRING", "GALAXY_GPG_KEYRING", "galaxy.gpg_keyring", "").into(&s.GalaxyKeyring).withFlag("--keyring"),
		setting(boolean, "GALAXY_DISABLE_GPG_VERIFY", "GALAXY_DISABLE_GPG_VERIFY", "galaxy.disable_gpg_verify", "false").
			into(&s.GalaxyDisableGPG).withFlag("--disable-gpg-verify"),
		setting(boolean, "GALAXY_COLLECTIONS_PATH_WARNING", "GALAXY_COLLECTIONS_PATH_WARNING", "galaxy.collections_path_warning", "true").
			into(&s.GalaxyPathWarning),
	}
}

func (s *Settings) outputRows() []row {
	return []row{
		setting(integer, "DEFAULT_VERBOSITY", "VERBOSITY", "verbosity", "0").into(&s.Verbosity).withFlag("--verbose"),
		setting(text, "DEFAULT_STDOUT_CALLBACK", "STDOUT_CALLBACK", "stdout_callback", "default").into(&s.StdoutCallback),
		setting(list, "CALLBACKS_ENABLED", "!CALLBACK_WHITELIST CALLBACKS_ENABLED", "!callback_whitelist callbacks_enabled", "").
			into(&s.CallbacksEnabled),
		setting(boolean, "DEFAULT_LOAD_CALLBACK_PLUGINS", "LOAD_CALLBACK_PLUGINS", "bin_ansible_callbacks", "false").into(&s.AdhocCallbacks),
		setting(text, "default.result_format", "CALLBACK_RESULT_FORMAT", "callback_result_format", "json").
			into(&s.ResultFormat).oneOf("json", "yaml"),
		setting(boolean, "DISPLAY_SKIPPED_HOSTS", "DISPLAY_SKIPPED_HOSTS", "display_skipped_hosts", "true").into(&s.DisplaySkippedHosts),
		setting(boolean, "default.display_ok_hosts", "DISPLAY_OK_HOSTS", "display_ok_hosts", "true").into(&s.DisplayOKHosts),
		setting(boolean, "default.display_failed_stderr", "DISPLAY_FAILED_STDERR", "display_failed_stderr", "false").into(&s.DisplayFailedStderr),
		setting(boolean, "DISPLAY_ARGS_TO_STDOUT", "DISPLAY_ARGS_TO_STDOUT", "display_args_to_stdout", "false").into(&s.DisplayArgsToStdout),
		setting(boolean, "SHOW_CUSTOM_STATS", "SHOW_CUSTOM_STATS", "show_custom_stats", "false").into(&s.ShowCustomStats),
		setting(boolean, "default.check_mode_markers", "CHECK_MODE_MARKERS", "check_mode_markers", "false").into(&s.CheckModeMarkers),
		setting(boolean, "default.show_per_host_start", "SHOW_PER_HOST_START", "show_per_host_start", "false").into(&s.ShowPerHostStart),
		setting(boolean, "default.show_task_path_on_failure", "SHOW_TASK_PATH_ON_FAILURE", "show_task_path_on_failure", "false").
			into(&s.ShowTaskPathOnFailure),
		setting(boolean, "DEPRECATION_WARNINGS", "DEPRECATION_WARNINGS", "deprecation_warnings", "true").into(&s.DeprecationWarnings),
		setting(boolean, "ACTION_WARNINGS", "ACTION_WARNINGS", "action_warnings", "true"),
		setting(boolean, "VALIDATE_ACTION_GROUP_METADATA", "VALIDATE_ACTION_GROUP_METADATA", "validate_action_group_metadata", "true").
			into(&s.ValidateActionGroups),
		setting(boolean, "VERBOSE_TO_STDERR", "VERBOSE_TO_STDERR", "verbose_to_stderr", "false").into(&s.VerboseToStderr),
		setting(integer, "DIFF_CONTEXT", "DIFF_CONTEXT", "diff.context", "3").into(&s.DiffContext),
		setting(path, "DEFAULT_LOG_PATH", "LOG_PATH", "log_path", "").into(&s.LogPath),
		setting(boolean, "ANSIBLE_FORCE_COLOR", "FORCE_COLOR", "force_color", "false").into(&s.ForceColor),
		setting(boolean, "ANSIBLE_NOCOLOR", "NOCOLOR $NO_COLOR", "nocolor", "false").into(&s.NoColor),
		setting(text, "COLOR_OK", "COLOR_OK", "colors.ok", "green"),
		setting(text, "COLOR_CHANGED", "COLOR_CHANGED", "colors.changed", "yellow"),
		setting(text, "COLOR_ERROR", "COLOR_ERROR", "colors.error", "red"),
		setting(text, "COLOR_UNREACHABLE", "COLOR_UNREACHABLE", "colors.unreachable", "bright red"),
		setting(text, "COLOR_SKIP", "COLOR_SKIP", "colors.skip", "cyan"),
		setting(text, "COLOR_INCLUDED", "COLOR_INCLUDED", "colors.included", "cyan"),
		setting(text, "COLOR_WARN", "COLOR_WARN", "colors.warn", "bright purple"),
		setting(text, "COLOR_DEPRECATE", "COLOR_DEPRECATE", "colors.deprecate", "purple"),
		setting(text, "COLOR_VERBOSE", "COLOR_VERBOSE", "colors.verbose", "blue"),
		setting(text, "COLOR_DEBUG", "COLOR_DEBUG", "colors.debug", "dark gray"),
		setting(text, "COLOR_DIFF_ADD", "COLOR_DIFF_ADD", "colors.diff_add", "green"),
		setting(text, "COLOR_DIFF_REMOVE", "COLOR_DIFF_REMOVE", "colors.diff_remove", "red"),
		setting(text, "COLOR_DIFF_LINES", "COLOR_DIFF_LINES", "colors.diff_lines", "cyan"),
	}
}

func (s *Settings) unsupportedRows() []row {
	return []row{
		setting(integer, "PYTHON_MODULE_RLIMIT_NOFILE", "PYTHON_MODULE_RLIMIT_NOFILE", "python_module_rlimit_nofile", "0").
			orVariables("ansible_python_module_rlimit_nofile").refused("commands keep the login's limit on open files"),
		setting(list, "MODULE_IGNORE_EXTS", "MODULE_IGNORE_EXTS", "module_ignore_exts", ".pyc, .pyo, .swp, .bak, ~, .rpm, .md, .txt, .rst, .yaml, .yml, .ini").
			refused("the search for modules ignores only the usual extensions"),
		setting(text, "STRING_CONVERSION_ACTION", "STRING_CONVERSION_ACTION", "string_conversion_action", "warn").
			oneOf("warn", "ignore").refused("parameters are always converted to text"),
		setting(text, "COLLECTIONS_ON_ANSIBLE_VERSION_MISMATCH", "COLLECTIONS_ON_ANSIBLE_VERSION_MISMATCH", "collections_on_ansible_version_mismatch", "warning").
			oneOf("warning", "ignore").refused("a collection's requires_ansible is not checked"),
		setting(boolean, "DEFAULT_TASK_INCLUDES_STATIC", "TASK_INCLUDES_STATIC", "task_includes_static", "false").
			refused("write import_tasks or static: true"),
		setting(boolean, "DEFAULT_HANDLER_INCLUDES_STATIC", "HANDLER_INCLUDES_STATIC", "handler_includes_static", "false").
			refused("write import_tasks or static: true"),
		setting(text, "SSH_AGENT", "SSH_AGENT", "connection.ssh_agent", "none").refused("start ssh-agent yourself and set SSH_AUTH_SOCK"),
	}
}
