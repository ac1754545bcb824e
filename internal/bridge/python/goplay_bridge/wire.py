"""Lines of JSON to and from goplay. What JSON has no type for is {TAG: kind, "v": content}; see values.go."""

from __future__ import annotations

import base64
import copy
import datetime
import json
import os
import sys
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import IO, Any, NoReturn

from . import marks

TAG = "\0"
PLAIN = {str, int, float, bool, type(None)}


class RemoteError(Exception):
    """goplay could not do what it was asked."""


class Lacking(BaseException):
    """A plugin has reached for something that the bridge doesn't have. No `except Exception` may hide that."""


class Template(str):
    """Text that goplay may evaluate later, as it does what the user wrote."""


class Link:
    requests: IO[bytes]
    replies: IO[bytes]
    # A plugin's threads may all print or ask.
    lock: threading.RLock
    # serve carries out a call. One may arrive in place of an answer, since working that out can need a plugin.
    serve: Callable[..., None]
    # released lists the handles that nothing uses any more.
    released: list[int]


def connect(requests: IO[bytes]) -> None:
    Link.requests, Link.replies = requests, os.fdopen(requests.fileno(), "wb", closefd=False)
    Link.lock, Link.released = threading.RLock(), []
    os.set_inheritable(requests.fileno(), False)


def send(*message: Any) -> None:
    line = json.dumps(pack(message)["v"]).encode() + b"\n"
    with Link.lock:
        Link.replies.write(line)
        Link.replies.flush()


def receive() -> Any:
    line = Link.requests.readline()
    return DECODER.decode(line.decode()) if line else None


def ask(question: str, *args: Any) -> Any:
    with Link.lock:
        send(question, *args)
        kind, *parts = receive()
        while kind == "call":
            Link.serve(*parts)
            kind, *parts = receive()
    answer, error = parts
    if error is not None:
        raise RemoteError(error)
    return answer


class Handle:
    """Names an object that stays with goplay for as long as this lives."""

    def __init__(self, number: int) -> None:
        self.number = number
        weakref.finalize(self, Link.released.append, number).atexit = False  # type: ignore[misc]  # it is a property

    def __deepcopy__(self, memo: object) -> Handle:
        return self


class Part(Handle):
    """A playbook, a play, a role, a block or a task. Equal keys mean the same one."""

    def __init__(self, number: int, key: str) -> None:
        super().__init__(number)
        self.key = key

    def describe(self) -> Any:
        return ask("describe", self)


def tagged(kind: str, content: Any) -> dict[str, Any]:
    return {TAG: kind, "v": content}


def pack(v: Any) -> Any:
    if type(v) in PLAIN:
        return v
    if marks.is_undefined(v):
        return tagged("undefined", v._undefined_message)
    if isinstance(v, Handle):
        return tagged("handle", v.number)
    envelope = marks.envelope_of(v)
    if envelope:
        return pack_secret(v, envelope)
    if isinstance(v, Template):
        return tagged("trusted", v)
    if isinstance(v, str):
        return tagged("unsafe", v) if hasattr(v, "__UNSAFE__") else v
    if isinstance(v, (int, float)):
        return v
    if isinstance(v, Mapping):
        if TAG not in v and all(isinstance(key, str) for key in v):
            return {key: pack(item) for key, item in v.items()}
        return tagged("dict", [[pack(key), pack(item)] for key, item in v.items()])
    if isinstance(v, tuple):
        return tagged("tuple", [pack(item) for item in v])
    if isinstance(v, (bytes, bytearray)):
        return tagged("bytes", base64.b64encode(v).decode())
    if isinstance(v, datetime.date):
        return tagged("datetime" if isinstance(v, datetime.datetime) else "date", v.isoformat())
    if type(v).__name__ == "EncryptedString":
        return tagged("unsafe", str(v))
    if isinstance(v, Iterable):
        return [pack(item) for item in v]
    return str(v)


def pack_secret(v: Any, envelope: str) -> Any:
    try:
        return tagged("secret", [str(v), envelope, not isinstance(v, str)])
    except Exception:  # no password opens it, which matters only to whoever uses it
        return tagged("sealed", envelope)


def unpack(members: dict[str, Any]) -> Any:
    return UNPACKERS[members[TAG]](members["v"]) if TAG in members else members


class Lazy(dict):  # type: ignore[type-arg]  # Python 3.8 can't subscript dict
    """Variables that are fetched from goplay when they are read. Plugins and Ansible both insist on a dict."""

    def __init__(self, handle: Handle) -> None:
        super().__init__()
        self.handle = handle
        self.removed: set[Any] = set()
        self.absent: set[Any] = set()
        # assigned holds what has been set here, as against fetched.
        self.assigned: dict[Any, Any] = {}

    def __missing__(self, key: Any) -> Any:
        known = isinstance(key, str) and key not in self.removed and key not in self.absent
        found = known and ask("item", self.handle, key)
        if not found:
            self.absent.add(key)
            raise KeyError(key)
        super().__setitem__(key, found[0])
        return found[0]

    def __setitem__(self, key: Any, item: Any) -> None:
        super().__setitem__(key, item)
        self.assigned[key] = item

    def update(self, *others: Any, **keywords: Any) -> None:
        for key, item in dict(*others, **keywords).items():
            self[key] = item

    def __ior__(self, other: Any) -> Lazy:
        self.update(other)
        return self

    def __eq__(self, other: object) -> bool:
        return other is self or dict(self.items()) == other

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __contains__(self, key: object) -> bool:
        return self.get(key, self) is not self

    def __iter__(self) -> Iterator[Any]:
        names = [name for name in ask("keys", self.handle) if name not in self.removed]
        return iter(dict.fromkeys([*names, *super().keys()]))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __bool__(self) -> bool:
        return True

    def __delitem__(self, key: Any) -> None:
        self.pop(key)

    def __repr__(self) -> str:
        return repr(dict(self.items()))

    def __deepcopy__(self, memo: dict[int, Any]) -> Lazy:
        twin = Lazy(self.handle)
        twin.update(copy.deepcopy(self.assigned, memo))
        twin.removed = set(self.removed)
        return twin

    def __or__(self, other: Any) -> Lazy:
        merged = self.copy()
        merged.update(other)
        return merged

    def get(self, key: Any, default: Any = None) -> Any:
        try:
            return self[key]
        except KeyError:
            return default

    def setdefault(self, key: Any, default: Any = None) -> Any:
        if key not in self:
            self[key] = default
        return self[key]

    def pop(self, key: Any, *default: Any) -> Any:
        self.get(key)
        self.removed.add(key)
        self.assigned.pop(key, None)
        return super().pop(key, *default)

    def keys(self) -> Any:
        return dict.fromkeys(self).keys()

    def items(self) -> Any:
        return {key: self[key] for key in self}.items()

    def values(self) -> Any:
        return [self[key] for key in self]

    def copy(self) -> Lazy:
        twin = Lazy(self.handle)
        dict.update(twin, super().items())
        twin.removed, twin.absent, twin.assigned = set(self.removed), set(self.absent), dict(self.assigned)
        return twin

    __copy__ = copy


def fail(message: str) -> NoReturn:
    """Raises the error that plugins expect of Ansible."""
    errors = sys.modules.get("ansible.errors")
    raise (errors.AnsibleError if errors else RemoteError)(message)


UNPACKERS: dict[str, Any] = {
    "unsafe": marks.unsafe,
    "trusted": marks.trusted,
    "secret": lambda parts: marks.secret(*parts),
    "undefined": marks.undefined,
    "dict": dict,
    "tuple": tuple,
    "bytes": base64.b64decode,
    "date": datetime.date.fromisoformat,
    "datetime": datetime.datetime.fromisoformat,
    "lazy": lambda number: Lazy(Handle(number)),
    "part": lambda parts: Part(*parts),
    "sealed": lambda parts: marks.sealed(*parts),
    "mapping": lambda v: marks.from_yaml("AnsibleMapping", v),
    "sequence": lambda v: marks.from_yaml("AnsibleSequence", v),
}
DECODER = json.JSONDecoder(object_hook=unpack)
