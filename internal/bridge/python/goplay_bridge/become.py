"""Become plugins, as the way to start goplay's agent as another user."""

from __future__ import annotations

import shlex
from typing import Any

from . import project


def variables_of(name: str) -> Any:
    """Lists the variables that set the plugin's options, or gives None for one that needs Ansible's own connection."""
    plugin = project.loader("become").get(name)
    if plugin is None or plugin.require_tty or not getattr(plugin, "pipelining", True):
        return None
    return project.ansible("constants").config.get_plugin_vars("become", plugin._load_name)


def configured(name: str, options: dict[str, Any]) -> Any:
    plugin = project.loader("become").get(name)
    keywords = {"become_user": project.settings["flags"].get("become_user"), **options["keywords"]}
    plugin.set_options(task_keys=keywords, var_options=options["variables"])
    return plugin


def account(name: str, options: dict[str, Any]) -> dict[str, Any]:
    plugin = configured(name, options)
    return {"name": plugin.name, "user": plugin.get_option("become_user"), "password": plugin.get_option("become_pass")}


def built(name: str, options: dict[str, Any], command: str, token: str) -> tuple[Any, str]:
    """Returns the plugin once it has wrapped the command, and the line. The same token gives the same prompt."""
    plugin, plugins = configured(name, options), project.ansible("plugins.become")
    # goplay's command is a shell's already, and says itself when it has started.
    plugin._build_success_command = lambda cmd, shell, noexe=False: shlex.quote(cmd) if noexe else cmd
    random_id, plugins._gen_id = plugins._gen_id, lambda *length: token
    try:
        return plugin, plugin.build_become_command(command, project.loader("shell").get("sh"))
    finally:
        plugins._gen_id = random_id


def wrap(name: str, options: dict[str, Any], command: str, token: str) -> str:
    return built(name, options, command, token)[1]


def is_prompt(name: str, options: dict[str, Any], line: bytes, token: str) -> bool:
    return bool(built(name, options, "true", token)[0].check_password_prompt(line))
