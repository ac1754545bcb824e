"""Serves goplay's calls, one at a time. A call names a function of this package."""

from __future__ import annotations

import importlib
import io
import os
import signal
import sys
import sysconfig
import traceback
from typing import IO, Any

from . import wire

INSTALL_NAMES = {
    "ansible": "ansible-core", "yaml": "PyYAML", "OpenSSL": "pyOpenSSL", "dns": "dnspython", "pkg_resources": "setuptools",
}


class Stopped(BaseException):
    """goplay has run out of patience. Plugins that catch Exception don't catch this."""


class Printed(io.RawIOBase):
    """Hands what a plugin prints to goplay, which puts it in order with its own output."""

    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self.descriptor

    def write(self, data: Any) -> int:
        wire.send("print", self.descriptor == 2, bytes(data).decode(errors="replace"))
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
    if not undefined and not kinds & {"AnsibleError", "RemoteError"}:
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
    return {**report, "file": file, "line": line, "trace": trace}


def serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    wire.Link.requests, wire.Link.replies = requests, replies
    for pipe in (requests, replies):
        os.set_inheritable(pipe.fileno(), False)
    streams = [io.TextIOWrapper(io.BufferedWriter(Printed(n)), "utf-8", "replace", line_buffering=True) for n in (1, 2)]
    sys.stdout, sys.stderr = streams
    signal.signal(signal.SIGUSR1, stop)
    functions: dict[str, Any] = {}
    while request := wire.receive():
        name, *args = request
        try:
            if name not in functions:
                module, function = name.split(".")
                functions[name] = getattr(importlib.import_module("." + module, __package__), function)
            try:
                result = functions[name](*args)
            finally:
                for stream in streams:
                    stream.flush()
            wire.send("done", result)
        except BaseException as error:
            wire.send("failed", describe(error))
