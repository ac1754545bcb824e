"""Cache plugins, as the store of facts."""

from __future__ import annotations

import functools
from typing import Any

from . import project, wire


@functools.lru_cache(maxsize=None)
def plugin(name: str) -> Any:
    """Gives None for one that can't be loaded. Ansible then warns, and keeps facts in memory."""
    errors = project.ansible("errors")
    try:
        loaded = project.loader("cache").get(name)
    except errors.AnsibleError as error:
        wire.send("warn", str(error))
        return None
    if loaded is None:
        wire.send("warn", f"Unable to load the facts cache plugin ({name}).")
    return loaded


def prepare(name: str) -> None:
    plugin(name)


def read(name: str, host: str) -> Any:
    cache = plugin(name)
    try:
        return cache.get(host) if cache is not None and cache.contains(host) else None
    except KeyError:  # it has expired since
        return None


def write(name: str, host: str, facts: dict[str, Any]) -> None:
    if plugin(name) is not None:
        plugin(name).set(host, facts)


def remove(name: str, host: str) -> None:
    if plugin(name) is not None and plugin(name).contains(host):
        plugin(name).delete(host)
