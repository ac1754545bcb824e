"""Loads one module's code on a host, then forks for each call, so that calls share no state.

Standard input brings the module's name and its zip file, then a line of arguments for each call. Standard output
answers with lines of JSON. Hosts may have Python 3.6, so annotations are quoted.
"""

import compileall
import contextlib
import gc
import importlib
import io
import json
import os
import runpy
import selectors
import shutil
import site
import sys
import tempfile
import zipfile
from typing import Any

OUTPUT_LIMIT = 128 << 20


def reply(message: object) -> None:
    sys.stdout.write(json.dumps(message) + "\n")
    sys.stdout.flush()


def load(folder: str) -> Any:
    size = int(sys.stdin.buffer.readline())
    zipfile.ZipFile(io.BytesIO(sys.stdin.buffer.read(size))).extractall(folder)
    if sys.dont_write_bytecode:  # otherwise the first call leaves compiled code for the next
        compileall.compile_dir(folder, quiet=2)
    sys.path[:] = [folder] + [path for path in sys.path if path]
    basic = importlib.import_module("ansible.module_utils.basic")
    if hasattr(gc, "freeze"):  # spares each child from walking, and so copying, what is loaded
        gc.freeze()
    reply([sys.executable, site.getusersitepackages(), os.path.join(folder, "ansible", "__init__.py")] + sys.path[1:])
    return basic


def collect(child: int, stdout: int, stderr: int) -> "dict[str, object]":
    printed = {stdout: bytearray(), stderr: bytearray()}
    with selectors.DefaultSelector() as selector:
        for pipe in printed:
            selector.register(pipe, selectors.EVENT_READ)
        while selector.get_map():
            for key, _ in selector.select():
                piece = os.read(key.fd, 1 << 16)
                printed[key.fd] += piece
                if not piece or len(printed[key.fd]) > OUTPUT_LIMIT:
                    selector.unregister(key.fd)
                    os.close(key.fd)
    status = os.waitpid(child, 0)[1]
    return {
        "Code": -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status),
        "Stdout": printed[stdout].decode(errors="replace"),
        "Stderr": printed[stderr].decode(errors="replace"),
    }


def serve() -> "bytes | None":
    """Returns a call's arguments in its child, and None in the server once no more will come."""
    for arguments in sys.stdin.buffer:
        if not arguments.strip():
            continue
        stdout, stderr = os.pipe(), os.pipe()
        child = os.fork()
        if child == 0:
            os.setsid()
            nothing = os.open(os.devnull, os.O_RDONLY)
            for target, source in enumerate((nothing, stdout[1], stderr[1])):
                os.dup2(source, target)
            for spare in (nothing, *stdout, *stderr):
                os.close(spare)
            return arguments
        os.close(stdout[1])
        os.close(stderr[1])
        reply(child)
        reply(collect(child, stdout[0], stderr[0]))
    return None


def make_remote_tmp(arguments: bytes) -> None:
    """Ansible has usually made this folder by now, and a module that has to make it warns."""
    folder = json.loads(arguments)["ANSIBLE_MODULE_ARGS"]["_ansible_remote_tmp"]
    with contextlib.suppress(OSError):  # the module has a fallback
        os.makedirs(os.path.expanduser(os.path.expandvars(folder)), 0o700)


def main() -> None:
    name = sys.stdin.buffer.readline().decode().strip()
    server, folder = os.getpid(), tempfile.mkdtemp(prefix="goplay-module-")
    try:
        basic = load(folder)
        arguments = serve()
    finally:
        if os.getpid() == server:
            shutil.rmtree(folder, ignore_errors=True)
    if arguments is not None:
        make_remote_tmp(arguments)
        basic._ANSIBLE_ARGS, basic._ANSIBLE_PROFILE = arguments, "legacy"
        # A module that moves to another interpreter finds itself again by these.
        whereabouts = {"_module_fqn": name, "_modlib_path": folder}
        runpy.run_module(name, init_globals=whereabouts, run_name="__main__", alter_sys=True)
        reply({"msg": "New-style module did not handle its own exit", "failed": True})


main()
