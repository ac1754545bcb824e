"""Action plugins. They get Ansible's own task and templar, and a connection that leads back to goplay."""

from __future__ import annotations

import base64
import functools
import os
import shlex
from pathlib import Path
from typing import Any

from . import project, wire


def ask_host(question: str, *args: Any) -> Any:
    try:
        return wire.ask(question, *args)
    except wire.RemoteError as error:
        wire.fail(str(error))


def shell(command: str, data: bytes | None = None) -> tuple[int, bytes, bytes]:
    result = ask_host("shell", command, base64.b64encode(data or b"").decode())
    return result["rc"], base64.b64decode(result["stdout"]), base64.b64decode(result["stderr"])


def transfer(command: str, path: str, data: bytes | None = None) -> bytes:
    code, stdout, stderr = shell(f"{command} {shlex.quote(os.fsdecode(path))}", data)
    if code:
        wire.fail(f"failed to transfer file {path}: {stderr.decode(errors='replace')}")
    return stdout


def execute_module(
    self: Any,
    module_name: str | None = None,
    module_args: Any = None,
    tmp: object = None,
    task_vars: object = None,
    persist_files: bool = False,
    delete_remote_tmp: object = None,
    wrap_async: bool = False,
    **newer: object,
) -> Any:
    task = self._task
    args = task.args if module_args is None else module_args
    return ask_host("module", module_name or task.action, args, bool(wrap_async), bool(task.check_mode))


@functools.lru_cache(maxsize=None)
def connection_class() -> Any:
    project.ansible("plugins.action").ActionBase._execute_module = execute_module
    local: Any = project.loader("connection").get("local", class_only=True)

    class Connection(local):  # type: ignore[misc]  # Ansible ships no types
        """goplay has already become the right user at its other end."""

        _load_name = "local"

        def _connect(self) -> Any:
            return self

        def exec_command(self, cmd: str, in_data: bytes | None = None, sudoable: bool = True) -> tuple[int, bytes, bytes]:
            return shell(os.fsdecode(cmd), in_data)

        def put_file(self, in_path: str, out_path: str) -> None:
            transfer("cat >", out_path, Path(os.fsdecode(in_path)).read_bytes())

        def fetch_file(self, in_path: str, out_path: str) -> None:
            Path(os.fsdecode(out_path)).write_bytes(transfer("cat <", in_path))

    return Connection


def new_task(fields: dict[str, Any], files: Any = None) -> Any:
    task = project.ansible("playbook.task").Task()
    task._loader = files
    for name, v in fields.items():
        setattr(task, name, v)
    return task


def run(name: str, fields: dict[str, Any], context: dict[str, Any], search_path: list[str], variables: Any) -> Any:
    files = project.data_loader()
    task = new_task(fields, files)
    type(task).get_search_path = lambda self: list(search_path)  # copies of the task need it too
    play_context = project.ansible("playbook.play_context").PlayContext()
    for field, v in context.items():
        setattr(play_context, field, v)
    connection = connection_class()(play_context, None)
    connection.transport = context["connection"]
    connection._shell.set_options(var_options={key: variables[key] for key in ("ansible_remote_tmp",) if key in variables})
    plugin = project.loader("action").get(
        name,
        task=task,
        connection=connection,
        play_context=play_context,
        loader=files,
        templar=project.templar(files, variables),
        shared_loader_obj=project.ansible("plugins.loader"),
    )
    if plugin is None:
        wire.fail(f"the installed Ansible could not load the action plugin {name}")
    errors = project.ansible("errors")
    try:
        return plugin.run(task_vars=variables)
    except (errors.AnsibleActionFail, errors.AnsibleActionSkip) as outcome:
        verdict = "skipped" if isinstance(outcome, errors.AnsibleActionSkip) else "failed"
        return {**outcome.result, verdict: True, "msg": str(outcome)}
    finally:
        plugin.cleanup()
