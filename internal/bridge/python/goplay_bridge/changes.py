"""Notices what a plugin has changed in the objects that it was given, so that it takes effect or stops the run."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from . import project, wire, worker


class Refused(wire.Lacking):
    """A plugin has made a change that would alter the run, and that goplay can't apply."""


class Watch:
    """Follows a mapping. `apply` gets the entries that are new or different, and the keys that have gone."""

    def __init__(self, read: Callable[[], Mapping[str, Any]], apply: Callable[[dict[str, Any], list[str]], None]) -> None:
        self.read, self.apply = read, apply
        self.known = self.packed()

    def packed(self) -> dict[str, Any]:
        # The packed form tells unsafe text from a template, which == doesn't.
        return {key: wire.pack(project.with_trust(item)) for key, item in self.read().items()}

    def settle(self) -> None:
        before, self.known = self.known, self.packed()
        if before == self.known:
            return
        changed = {key: item for key, item in self.read().items() if key not in before or before[key] != self.known[key]}
        self.apply(project.with_trust(changed), [key for key in before if key not in self.known])


def refusing(what: str) -> Callable[[dict[str, Any], list[str]], None]:
    def refuse(changed: dict[str, Any], removed: list[str]) -> None:
        raise Refused(f"changes {' and '.join(map(repr, [*changed, *removed]))} of {what}")

    return refuse


# These are settled after each of a callback's methods: the lasting ones always, and the brief ones once.
lasting: dict[str, Callable[[], None]] = {}
brief: list[Callable[[], None]] = []


def settle() -> None:
    if worker.in_task():  # its changes end with it, in Ansible too
        return
    for check in [*lasting.values(), *brief]:
        check()
