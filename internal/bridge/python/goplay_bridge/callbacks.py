"""Callback plugins. goplay's events become the objects that Ansible would pass."""

from __future__ import annotations

import copy
from typing import Any

from . import changes, managers, playbook, project, wire

plugins: list[Any] = []
# What a plugin changed in something that it kept from earlier is looked for after these.
STARTS = ("v2_playbook_on_play_start", "v2_playbook_on_task_start", "v2_playbook_on_handler_task_start")


def load(name: str, enabled: bool, is_stdout: bool) -> bool:
    """Starts a plugin if Ansible would, and reports whether it did."""
    callbacks = project.loader("callback")
    kind = callbacks.get(name, class_only=True)
    if kind is None:
        raise LookupError(name)
    if any(type(plugin) is kind for plugin in plugins):  # under another of its names
        return False
    asks = getattr(kind, "CALLBACK_NEEDS_ENABLED", getattr(kind, "CALLBACK_NEEDS_WHITELIST", False))
    if not is_stdout and (getattr(kind, "CALLBACK_TYPE", "") == "stdout" or asks and not enabled):
        return False
    plugin = callbacks.get(name)
    plugin.set_options()
    if hasattr(plugin, "_init_callback_methods"):
        plugin._init_callback_methods()
    plugins.append(plugin)
    return True


def make_host(name: str) -> Any:
    return managers.manager().inventory.mirror.host(name)


def make_task(part: wire.Part, shown: dict[str, Any]) -> Any:
    """Gives the task with what its event knows better than its definition: its evaluated name, and the like."""
    task = playbook.object_of(part)
    changes.brief.clear()
    playbook.assign(task, shown)
    return task


def make_starting_task(part: wire.Part, shown: dict[str, Any]) -> Any:
    task = make_task(part, shown)
    changes.brief.extend(playbook.guard(thing) for thing in (task, task._parent, task._role) if thing is not None)
    return task


def make_result(host: str, part: wire.Part, shown: dict[str, Any], evaluated: dict[str, Any], data: dict[str, Any]) -> Any:
    task = make_task(part, shown).copy()
    playbook.assign(task, copy.deepcopy(evaluated))
    results = project.ansible("executor.task_result")
    kind = getattr(results, "CallbackTaskResult", None) or results.TaskResult
    fields = {name: getattr(task, name) for name in ("name", *playbook.keywords_of(task))}
    return kind(make_host(host), task, copy.deepcopy(data), fields)


def make_play(part: wire.Part, shown: dict[str, Any], batch: list[str]) -> Any:
    play = playbook.object_of(part)
    changes.brief.clear()
    playbook.assign(play, shown)
    managers.manager().inventory.enter_batch(batch)
    return play


def make_include(path: str, hosts: list[str], part: wire.Part, shown: dict[str, Any], item: dict[str, Any]) -> Any:
    included = project.ansible("playbook.included_file").IncludedFile(path, {}, item, make_task(part, shown))
    included._hosts = [make_host(name) for name in hosts]
    return included


def make_stats(counts: dict[str, dict[str, int]], custom: dict[str, Any] | None) -> Any:
    managers.manager().inventory.enter_batch([])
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
    "starting task": make_starting_task,
    "host": make_host,
    "result": make_result,
    "play": make_play,
    "playbook": playbook.object_of,
    "include": make_include,
    "stats": make_stats,
}


def start_play(recipe: list[Any]) -> None:
    play = make_play(*recipe[1:])
    for name in [name for name in changes.lasting if name.startswith("variables of ")]:
        del changes.lasting[name]
    changes.lasting["play"] = playbook.guard(play)
    context = project.ansible("playbook.play_context").PlayContext(play)
    for plugin in plugins:
        if hasattr(plugin, "set_play_context"):
            plugin.set_play_context(context)


def notify(method: str, recipes: list[list[Any]], keywords: dict[str, Any], revision: Any) -> None:
    managers.manager().inventory.update(revision)
    if method == "v2_playbook_on_play_start":
        start_play(recipes[0])
    for plugin in plugins:
        if getattr(plugin, "disabled", False):
            continue
        # Plugins change the results that they are given, so each gets its own.
        args = [MAKERS[kind](*parts) for kind, *parts in recipes]
        if recipes and recipes[0][0] == "result":
            plugin._current_task_result = args[0]
        try:
            for name in (method, "v2_on_any"):
                call(plugin, name, args, keywords)
            changes.settle()
            managers.manager().inventory.mirror.settle(everything=method in STARTS)
        except wire.Lacking as lack:
            report(plugin, method, lack)
        finally:
            changes.brief.clear()


def call(plugin: Any, name: str, args: list[Any], keywords: dict[str, Any]) -> None:
    implemented = getattr(plugin, "_implemented_callback_methods", None)
    if implemented is not None and name not in implemented:
        return
    method = getattr(plugin, name, None) or getattr(plugin, name[len("v2_") :], None)
    try:
        if method:
            method(*args, **keywords)
    except Exception as error:
        wire.send("warn", f"Failure using method ({name}) in callback plugin ({plugin}): {error}")


def report(plugin: Any, method: str, lack: wire.Lacking) -> None:
    """Stops the run, unless the plugin has shown no sign of doing more than watch it."""
    message = f"the callback plugin {plugin._load_name}, in {method}, {lack}"
    if isinstance(lack, changes.Refused) or managers.manager().used:
        raise wire.Lacking(message) from None
    wire.send("warn", f"{message}, which goplay can't give it")
