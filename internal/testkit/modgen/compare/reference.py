"""Runs drawn calls with Ansible's own task executor, actions and modules, in a process that stays loaded.

Each line of standard input asks for a run, and gets the registered result as a line of JSON. Ansible would pack a
module into a zip file and start a new Python to compile it. Here it runs in a fork.
"""

import atexit
import contextlib
import functools
import gc
import importlib
import json
import os
import pwd
import signal
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from types import CodeType
from typing import Any, NoReturn

from ansible.plugins import loader as plugins

plugins.init_plugin_loader()

from ansible import context  # noqa: E402 (the collection loader comes first)
from ansible.errors import AnsibleError  # noqa: E402
from ansible.executor.task_executor import TaskExecutor  # noqa: E402
from ansible.inventory.manager import InventoryManager  # noqa: E402
from ansible.module_utils import basic  # noqa: E402
from ansible.module_utils.common.json import AnsibleJSONEncoder  # noqa: E402
from ansible.parsing.dataloader import DataLoader  # noqa: E402
from ansible.playbook.play import Play  # noqa: E402
from ansible.playbook.play_context import PlayContext  # noqa: E402
from ansible.plugins import action  # noqa: E402
from ansible.utils.context_objects import CLIArgs  # noqa: E402
from ansible.vars.clean import strip_internal_keys  # noqa: E402
from ansible.vars.manager import VariableManager  # noqa: E402

TIME_LIMIT = 60
LocalConnection = plugins.connection_loader.get("local", class_only=True)
run_in_shell = LocalConnection.exec_command


def describe_module(name: str, path: str, args: dict[str, Any], *_: Any, **__: Any) -> tuple[bytes, str, str]:
    """Stands in for the packing of a module."""
    request = json.dumps([path, {"ANSIBLE_MODULE_ARGS": args}], cls=AnsibleJSONEncoder, vault_to_text=True)
    return request.encode(), "new", "#!/usr/bin/python3"


@functools.cache
def load_module(path: str) -> tuple[str, CodeType]:
    """Imports what a module needs, and returns its package and its code."""
    parts = Path(path).with_suffix("").parts
    start = parts.index("ansible_collections") if "ansible_collections" in parts else len(parts) - 3
    importlib.import_module(".".join(parts[start:]))
    return ".".join(parts[start:-1]), compile(Path(path).read_bytes(), path, "exec")


def be_module(package: str, code: CodeType, args: dict[str, Any]) -> NoReturn:
    status = 0
    signal.alarm(TIME_LIMIT)
    atexit._clear()
    basic._ANSIBLE_ARGS = json.dumps(args).encode()
    try:
        try:
            exec(code, {"__name__": "__main__", "__package__": package, "__file__": code.co_filename})
        except Exception as error:
            status = 1
            sys.excepthook(type(error), error, error.__traceback__)  # a module may report through its own hook
    except SystemExit as stop:
        status = 1 if stop.code else 0
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


def exec_command(self: Any, cmd: str, in_data: bytes | None = None, sudoable: bool = True) -> tuple[int, bytes, bytes]:
    """With pipelining, only a module comes with input."""
    if not in_data:
        return run_in_shell(self, cmd, in_data, sudoable)  # type: ignore[no-any-return]
    path, args = json.loads(in_data)
    package, code = load_module(path)
    with open(os.memfd_create("out"), "w+b") as out, open(os.memfd_create("err"), "w+b") as err:
        pid = os.fork()
        if pid == 0:
            os.dup2(out.fileno(), 1)
            os.dup2(err.fileno(), 2)
            be_module(package, code, args)
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        out.seek(0)
        err.seek(0)
        return status, out.read(), err.read()


@contextlib.contextmanager
def sandbox(root: str, user: str) -> Iterator[None]:
    outside = os.open("/", os.O_RDONLY)
    account = pwd.getpwnam(user)
    os.chroot(root)
    os.environ.update(HOME=account.pw_dir, USER=user)
    os.initgroups(user, account.pw_gid)
    os.setresgid(account.pw_gid, account.pw_gid, 0)
    os.setresuid(account.pw_uid, account.pw_uid, 0)
    tempfile.tempdir = None
    try:
        yield
    finally:
        os.setresuid(0, 0, 0)
        os.fchdir(outside)
        os.chroot(".")
        os.close(outside)


def run_first_task(playbook: Path, check: bool) -> dict[str, Any]:
    os.chdir(playbook.parent)
    context.CLIARGS = CLIArgs({"check": check, "diff": check, "connection": "local", "verbosity": 0})
    loader = DataLoader()
    loader.set_basedir(str(playbook.parent))
    inventory = InventoryManager(loader, parse=False)
    inventory.add_host("localhost", "all")
    host = inventory.get_host("localhost")
    host.set_variable("ansible_connection", "local")
    host.set_variable("ansible_python_interpreter", sys.executable)
    variables = VariableManager(loader, inventory)
    data = loader.load_from_file(str(playbook))[0]
    data.update(tasks=data["tasks"][:1], check_mode=check, diff=check)
    try:
        play = Play.load(data, variables, loader)
    except AnsibleError as error:
        return {"not_loaded": True, "msg": error.message}
    task = play.get_tasks()[0][0]
    task_vars = variables.get_vars(play, host, task)
    result = TaskExecutor(host, task, task_vars, PlayContext(play), None, loader, plugins, None, variables).run()
    return strip_internal_keys(result)  # type: ignore[no-any-return]


def main() -> None:
    action.modify_module = describe_module
    LocalConnection.exec_command = exec_command
    requests, replies = open(os.dup(0)), open(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    # Every user's runs keep their temporary files here.
    os.chmod(action.C.DEFAULT_LOCAL_TMP, 0o1777)
    gc.freeze()  # or a collection in a fork copies every page
    for line in requests:
        request = json.loads(line)
        with sandbox(request["root"], request["user"]):
            result = run_first_task(Path(request["playbook"]), request["check"])
        print(json.dumps(result, cls=AnsibleJSONEncoder), file=replies, flush=True)


main()
