"""Leads an action plugin's connection through goplay's, for as long as the plugin leaves its settings alone.

The plugin holds a real connection of Ansible's. If it changes that, or makes another, Ansible's own code takes over.
"""

from __future__ import annotations

import base64
import copy
import os
import shlex
from pathlib import Path
from typing import Any

from . import project, wire

ActionBase: Any = project.ansible("plugins.action").ActionBase
execute_through_ansible = ActionBase._execute_module
# These are read from an action's task when it runs a module.
MODULE_KEYWORDS = ("environment", "diff", "no_log", "delegate_to")


def ask_host(question: str, *args: Any) -> Any:
    try:
        return wire.ask(question, *args)
    except wire.RemoteError as error:
        unreachable = wire.ask("unreachable")
        errors = project.ansible("errors")
        raise (errors.AnsibleConnectionFailure if unreachable else errors.AnsibleError)(str(error)) from None


def options_of(plugin: Any) -> Any:
    return plugin and (id(plugin), dict(plugin._options))


class Route:
    """Takes over one connection. With `stand_in`, Ansible has no plugin for it, so nothing else can take over."""

    def __init__(self, connection: Any, task: Any, variables: Any, stand_in: bool) -> None:
        self.connection, self.stand_in = connection, stand_in
        self.keywords = copy.deepcopy([getattr(task, name) for name in MODULE_KEYWORDS])
        self.interpreter = variables.get("ansible_python_interpreter")
        self.settings = self.current_settings()
        # elevated says that the next command was meant to be wrapped by the become plugin.
        self.elevated = False
        connection.goplay_route = self
        for name in ("exec_command", "put_file", "fetch_file", "reset", "_connect"):
            self.take_over(connection, name)
        if connection.become:
            self.take_over(connection.become, "build_become_command")

    def take_over(self, plugin: Any, name: str) -> None:
        ours, theirs = getattr(self, name), getattr(plugin, name)
        setattr(plugin, name, lambda *args, **keywords: (ours if self.holds() else theirs)(*args, **keywords))

    def current_settings(self) -> Any:
        context = self.connection._play_context
        address = context.remote_addr, context.remote_user, context.port
        return address, options_of(self.connection), options_of(self.connection.become)

    def holds(self) -> bool:
        if self.settings == self.current_settings():
            return True
        if self.stand_in:
            raise wire.Lacking("changes the settings of a connection or become method whose collection is not installed")
        return False

    def runs_module(self, task: Any, variables: Any) -> bool:
        if project.ansible("constants").DEFAULT_KEEP_REMOTE_FILES or not self.holds():
            return False
        same_python = variables is None or variables.get("ansible_python_interpreter", self.interpreter) == self.interpreter
        return same_python and self.keywords == [getattr(task, name) for name in MODULE_KEYWORDS]

    def _connect(self) -> Any:
        return self.connection

    def reset(self) -> None:
        ask_host("reset")

    def build_become_command(self, cmd: str, shell: object) -> str:
        self.elevated = True
        return cmd

    def exec_command(self, cmd: str, in_data: Any = None, sudoable: bool = True) -> tuple[int, bytes, bytes]:
        elevated, self.elevated = self.elevated, False
        result = ask_host("shell", os.fsdecode(cmd), base64.b64encode(os.fsencode(in_data or b"")).decode(), elevated)
        return result["rc"], base64.b64decode(result["stdout"]), base64.b64decode(result["stderr"])

    def transfer(self, command: str, path: str, data: bytes | None = None) -> bytes:
        code, stdout, stderr = self.exec_command(f"{command} {shlex.quote(os.fsdecode(path))}", data)
        if code:
            wire.fail(f"failed to transfer file {path}: {stderr.decode(errors='replace')}")
        return stdout

    def put_file(self, in_path: str, out_path: str) -> None:
        self.transfer("cat >", out_path, Path(os.fsdecode(in_path)).read_bytes())

    def fetch_file(self, in_path: str, out_path: str) -> None:
        Path(os.fsdecode(out_path)).write_bytes(self.transfer("cat <", in_path))


def execute_module(
    self: Any, module_name: str | None = None, module_args: Any = None, tmp: Any = None, task_vars: Any = None,
    persist_files: bool = False, delete_remote_tmp: Any = None, wrap_async: bool = False, **newer: Any,
) -> Any:
    task, route = self._task, getattr(self._connection, "goplay_route", None)
    if route is None or not route.runs_module(task, task_vars):
        given = module_name, module_args, tmp, task_vars, persist_files, delete_remote_tmp, wrap_async
        return execute_through_ansible(self, *given, **newer)
    args = task.args if module_args is None else module_args
    return ask_host("module", module_name or task.action, args, bool(wrap_async), bool(task.check_mode))


ActionBase._execute_module = execute_module
