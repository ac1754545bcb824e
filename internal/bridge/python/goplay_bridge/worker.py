"""Serves goplay's calls. A call names a function of this package.

The first process stands for Ansible's main one. It forks once for each task on each host that needs a plugin.
"""

from __future__ import annotations

import array
import codecs
import functools
import gc
import importlib
import io
import os
import signal
import socket
import sys
import sysconfig
import traceback
from typing import IO, Any, NoReturn

from . import wire

INSTALL_NAMES = {
    "ansible": "ansible-core", "yaml": "PyYAML", "OpenSSL": "pyOpenSSL", "dns": "dnspython", "pkg_resources": "setuptools",
}
# CHANNELS is the socket on which goplay sends each fork's own.
CHANNELS = 4
# environment is the process's as goplay last heard of it. A fork has none, since its changes end with it.
environment: dict[bytes, bytes] | None = None
unreaped: set[int] = set()


class Stopped(BaseException):
    """goplay has run out of patience. Plugins that catch Exception don't catch this."""


class Printed(io.RawIOBase):
    """Hands what a plugin prints to goplay, which puts it in order with its own output."""

    # exiting says that goplay no longer listens. It still reads the real streams, for what plugins print last.
    exiting = False

    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        self.decoder = codecs.getincrementaldecoder("utf-8")("replace")

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self.descriptor

    def write(self, data: Any) -> int:
        if self.exiting:
            return os.write(self.descriptor, data)
        wire.send("print", self.descriptor == 2, self.decoder.decode(bytes(data)))
        return len(data)


def stop(*_: object) -> None:
    raise Stopped("the plugin did not finish in time")


def blame(error: BaseException) -> tuple[str, int]:
    """Finds the innermost line of a plugin's, rather than of a library's."""
    if isinstance(error, SyntaxError) and error.filename:
        return error.filename, error.lineno or 0
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith("<")]
    libraries = (sysconfig.get_path("stdlib"), sysconfig.get_path("purelib"))
    own = [f for f in frames if "/ansible_collections/" in f.filename or not f.filename.startswith(libraries)]
    return (own[-1].filename, own[-1].lineno or 0) if own else ("", 0)


def describe(error: BaseException) -> dict[str, Any]:
    file, line = blame(error)
    kinds = {kind.__name__ for kind in type(error).__mro__}
    undefined = bool(kinds & {"UndefinedError", "AnsibleUndefinedVariable"})
    message = str(error)
    trace = ""
    # Playbooks match on the text of an error that was raised on purpose.
    if not undefined and not kinds & {"AnsibleError", "RemoteError", "Lacking"}:
        trace = "".join(traceback.format_exception(type(error), error, error.__traceback__))
        if isinstance(error, SystemExit):
            message = f"the plugin exited with {error.code!r}"
        elif isinstance(error, ModuleNotFoundError) and error.name and "." not in error.name:
            message += f". Install it with `{sys.executable} -m pip install {INSTALL_NAMES.get(error.name, error.name)}`"
        elif not isinstance(error, Stopped):
            message = f"{type(error).__name__}: {message}"
        if file:
            message += f" ({file}, line {line})"
    report = {"message": message, "text": str(error), "class": type(error).__name__, "undefined": undefined}
    if isinstance(error, SystemExit):
        report["code"] = error.code if isinstance(error.code, int) else int(error.code is not None)
    return {**report, "file": file, "line": line, "trace": trace}


@functools.lru_cache(maxsize=None)
def function_named(name: str) -> Any:
    module, function = name.split(".")
    return getattr(importlib.import_module("." + module, __package__), function)


def in_task() -> bool:
    return environment is None


def report_environment() -> None:
    """Whatever Ansible's main process puts in its environment, later tasks and lookups see."""
    global environment
    if environment is None or environment == os.environb._data:  # type: ignore[attr-defined]  # the quick way to compare
        return
    now = dict(os.environb)
    changes = {os.fsdecode(name): now.get(name) for name in {*now, *environment} if now.get(name) != environment.get(name)}
    environment = now
    wire.send("environment", changes)


def serve_call(name: str, *args: Any) -> None:
    try:
        try:
            result = function_named(name)(*args)
        finally:
            sys.stdout.flush()
            sys.stderr.flush()
            report_environment()
        released = [wire.Link.released.pop() for _ in range(len(wire.Link.released))]
        wire.send("done", result, released)
    except BaseException as error:
        wire.send("failed", describe(error))


def serve(requests: IO[bytes]) -> None:
    wire.connect(requests)
    wire.Link.serve = serve_call
    while request := wire.receive():
        serve_call(*request[1:])
        del request  # its handles can go


def start(requests: IO[bytes]) -> None:
    global environment
    environment = dict(os.environb)
    os.set_inheritable(CHANNELS, False)
    streams = [io.TextIOWrapper(io.BufferedWriter(Printed(n)), "utf-8", "replace", line_buffering=True) for n in (1, 2)]
    sys.stdout, sys.stderr = streams
    signal.signal(signal.SIGUSR1, stop)
    serve(requests)
    Printed.exiting = True


def receive_channel() -> int:
    channels = socket.socket(fileno=CHANNELS)
    try:
        _, ((_, _, data),), _, _ = channels.recvmsg(1, socket.CMSG_SPACE(4))
    finally:
        channels.detach()
    return array.array("i", data)[0]


def fork(finished: list[int]) -> int:
    """Starts a task's process. An earlier one is reaped only once goplay is done with it, so that its number stays its own."""
    unreaped.update(finished)
    unreaped.difference_update([pid for pid in unreaped if os.waitpid(pid, os.WNOHANG)[0]])
    channel = receive_channel()
    sys.stdout.flush()
    gc.freeze()  # a collection in the fork would copy every page
    pid = os.fork()
    if pid == 0:
        serve_task(channel)
    gc.unfreeze()
    os.close(channel)
    return pid


def serve_task(channel: int) -> NoReturn:
    global environment
    try:
        environment = None
        os.setsid()
        os.close(CHANNELS)
        wire.Link.requests.close()
        serve(os.fdopen(channel, "rb"))
    finally:
        os._exit(0)


def ending_of(pid: int) -> str:
    """Says how a fork ended that goplay has lost."""
    status = os.waitpid(pid, 0)[1]
    return f"signal {os.WTERMSIG(status)}" if os.WIFSIGNALED(status) else f"exit status {os.WEXITSTATUS(status)}"
