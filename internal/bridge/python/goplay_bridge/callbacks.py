"""Callback plugins. goplay's events become the objects that Ansible would pass."""

from __future__ import annotations

import types
from typing import Any

from . import actions, project, wire

plugins: list[Any] = []
tasks: dict[str, Any] = {}


def load(name: str, enabled: bool, is_stdout: bool) -> bool:
    """Starts a plugin if Ansible would, and reports whether it did."""
    callbacks = project.loader("callback")
    kind = callbacks.get(name, class_only=True)
    if kind is None:
        wire.fail(f"the callback plugin {name} is not installed")
    asks = getattr(kind, "CALLBACK_NEEDS_ENABLED", getattr(kind, "CALLBACK_NEEDS_WHITELIST", False))
    if not is_stdout and (getattr(kind, "CALLBACK_TYPE", "") == "stdout" or asks and not enabled):
        return False
    plugin = callbacks.get(name)
    plugin.set_options()
    if hasattr(plugin, "_init_callback_methods"):
        plugin._init_callback_methods()
    plugins.append(plugin)
    return True


def make_task(fields: dict[str, Any]) -> Any:
    if fields["_uuid"] not in tasks:
        path = fields.pop("path")
        task = tasks[fields["_uuid"]] = actions.new_task(fields)
        task.get_path = lambda: path
    return tasks[fields["_uuid"]]


def make_host(name: str) -> Any:
    return project.ansible("inventory.host").Host(name)


def make_result(host: str, fields: dict[str, Any], data: dict[str, Any]) -> Any:
    results, task = project.ansible("executor.task_result"), make_task(fields)
    kind = getattr(results, "CallbackTaskResult", None) or results.TaskResult
    return kind(make_host(host), task, data, {"name": task.name, "action": task.action, "args": task.args})


def make_play(fields: dict[str, Any]) -> Any:
    play = project.ansible("playbook.play").Play()
    for name, v in fields.items():
        setattr(play, name, v)
    return play


def make_playbook(path: str) -> Any:
    playbook = project.ansible("playbook").Playbook(project.data_loader())
    playbook._file_name = path
    return playbook


def make_include(path: str, hosts: list[str], fields: dict[str, Any]) -> Any:
    return types.SimpleNamespace(_filename=path, _hosts=[*map(make_host, hosts)], _task=make_task(fields), _args={}, _vars={})


def make_stats(counts: dict[str, dict[str, int]], custom: dict[str, Any] | None) -> Any:
    stats = project.ansible("executor.stats").AggregateStats()
    for host, counters in counts.items():
        stats.processed[host] = 1
        for name, count in counters.items():
            if count:
                getattr(stats, name)[host] = count
    stats.custom = custom or {}
    return stats


MAKERS: dict[str, Any] = {
    "task": make_task,
    "host": make_host,
    "result": make_result,
    "play": make_play,
    "playbook": make_playbook,
    "include": make_include,
    "stats": make_stats,
}


def notify(method: str, recipes: list[list[Any]], keywords: dict[str, Any]) -> None:
    for plugin in plugins:
        if getattr(plugin, "disabled", False):
            continue
        # Plugins change the results that they are given, so each gets its own.
        args = [MAKERS[kind](*(dict(part) if isinstance(part, dict) else part for part in parts)) for kind, *parts in recipes]
        for name in (method, "v2_on_any"):
            try:
                getattr(plugin, name, lambda *args, **keywords: None)(*args, **keywords)
            except Exception as error:
                wire.send("warn", f"Failure using method ({name}) in callback plugin ({plugin}): {error}")
