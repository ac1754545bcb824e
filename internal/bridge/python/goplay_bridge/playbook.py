"""goplay's playbooks, plays, roles, blocks and tasks as objects of Ansible's own classes.

Each holds the keywords that it inherits, and fetches what lies below it only if a plugin asks.
"""

from __future__ import annotations

import copy
import functools
from collections.abc import Callable, Iterator
from typing import Any

from . import changes, managers, project, wire

AnsibleTask: Any = project.ansible("playbook.task").Task
AnsibleHandler: Any = project.ansible("playbook.handler").Handler
AnsibleTaskInclude: Any = project.ansible("playbook.task_include").TaskInclude
AnsibleIncludeRole: Any = project.ansible("playbook.role_include").IncludeRole
AnsibleBlock: Any = project.ansible("playbook.block").Block
AnsiblePlay: Any = project.ansible("playbook.play").Play
AnsibleRole: Any = project.ansible("playbook.role").Role
AnsiblePlaybook: Any = project.ansible("playbook").Playbook

# made holds the one object that stands for each part.
made: dict[str, Any] = {}


class Described:
    """What all of these classes share."""

    _part: wire.Part
    _links: dict[str, Any]
    _fetched: dict[str, Any]
    _path: str
    # LINKS names the attributes that are fetched when they are first read.
    LINKS: tuple[str, ...] = ("_ds",)

    def get_path(self) -> str:
        return self._path

    def copy(self, *args: object, **keywords: object) -> Any:
        twin = copy.copy(self)
        for name, v in vars(self).items():
            if type(v) in (dict, list):
                vars(twin)[name] = v.copy()
        return twin


class Task(Described, AnsibleTask):  # type: ignore[misc]  # Ansible ships no types
    pass


class Handler(Described, AnsibleHandler):  # type: ignore[misc]
    pass


class TaskInclude(Described, AnsibleTaskInclude):  # type: ignore[misc]
    pass


class IncludeRole(Described, AnsibleIncludeRole):  # type: ignore[misc]
    @property
    def _role_name(self) -> Any:
        return self.args.get("name")

    @_role_name.setter
    def _role_name(self, name: object) -> None:
        """Ansible's constructor sets none."""


class Block(Described, AnsibleBlock):  # type: ignore[misc]
    LINKS = ("_ds", "block", "rescue", "always")

    def post_validate(self, templar: object) -> None:
        """goplay evaluates the keywords, and a task has all that it inherits."""


class Role(Described, AnsibleRole):  # type: ignore[misc]
    LINKS = ("_default_vars", "_role_vars", "_role_params", "_parents", "_dependencies", "_task_blocks", "_handler_blocks")


class Play(Described, AnsiblePlay):  # type: ignore[misc]
    LINKS = ("_ds", "vars", "roles", "pre_tasks", "tasks", "post_tasks", "handlers")


class Playbook(Described, AnsiblePlaybook):  # type: ignore[misc]
    LINKS = ("_entries",)


def linked(name: str) -> property:
    def read(thing: Any) -> Any:
        if name not in thing._fetched:
            thing._fetched[name] = fetch(thing, name)
            watch_link(thing, name)
        return thing._fetched[name]

    def write(thing: Any, v: Any) -> None:
        if "_links" in vars(thing):  # Ansible's constructor sets empty ones
            read(thing)
            thing._fetched[name] = v

    return property(read, write)


KINDS: dict[str, Any] = {
    "task": Task, "handler": Handler, "include": TaskInclude, "role include": IncludeRole,
    "block": Block, "role": Role, "play": Play, "playbook": Playbook,
}
for kind in KINDS.values():
    for link in kind.LINKS:
        setattr(kind, link, linked(link))


def fetch(thing: Any, name: str) -> Any:
    if name not in thing._links:
        raise wire.Lacking(f"reads {name} of the {type(thing).__name__.lower()} at {thing._path}")
    v = thing._links[name].describe()["value"]
    if isinstance(v, list):
        return [object_of(item) for item in v]
    if hasattr(v, "ansible_pos"):
        file, _, line = thing._path.rpartition(":")
        v.ansible_pos = file, int(line or 0), 1
    return v


def watch_link(thing: Any, name: str) -> None:
    if isinstance(thing, Play) and name == "vars":
        managers.manager().used = True
        watch = changes.Watch(lambda: thing.vars, functools.partial(set_play_vars, thing))
        changes.lasting["variables of " + thing._part.key] = watch.settle
    elif name != "_ds":

        def read() -> dict[str, Any]:
            v = thing._fetched[name]
            return {name: [id(item) for item in v] if isinstance(v, list) else v}

        changes.brief.append(changes.Watch(read, changes.refusing(title(thing))).settle)


def set_play_vars(play: Any, changed: dict[str, Any], removed: list[str]) -> None:
    if not play._running:
        raise changes.Refused(f"changes the variables of {title(play)} before it starts")
    managers.change("set play variables", play._part, changed, removed)


def title(thing: Any) -> str:
    return f"the {type(thing).__name__.lower()} at {thing._path}"


def keywords_of(thing: Any) -> Iterator[str]:
    known = getattr(thing, "fattributes", None) or getattr(thing, "_valid_attrs", {})
    return (name for name in known if name not in thing.LINKS and name not in ("name", "async", "loop_control"))


def guard(thing: Any) -> Callable[[], None]:
    """Gives a check that fails once a plugin has changed a keyword or an argument."""
    names = list(keywords_of(thing))
    return changes.Watch(lambda: {name: getattr(thing, name) for name in names}, changes.refusing(title(thing))).settle


def assign(thing: Any, fields: dict[str, Any]) -> None:
    for name, v in fields.items():
        if name == "loop_control":
            control = project.ansible("playbook.loop_control").LoopControl()
            assign(control, v)
            v = control
        elif name == "resolved_action" and isinstance(getattr(AnsibleTask, name, None), property):
            name = "_resolved_action"
        setattr(thing, name, v)


def blank(part: wire.Part, described: dict[str, Any]) -> Any:
    """Makes the object with its place among the others, and none of its keywords."""
    kind = KINDS[described["kind"]]
    thing: Any = Playbook(project.data_loader()) if kind is Playbook else kind()
    vars(thing).update(_part=part, _links=described["links"], _fetched={}, _path=described["path"], _squashed=True)
    thing._loader, thing._variable_manager = managers.manager()._loader, managers.manager()
    for name, related in described["related"].items():
        setattr(thing, name, [object_of(item) for item in related] if isinstance(related, list) else object_of(related))
    return thing


def object_of(part: wire.Part | None) -> Any:
    if part is None:
        return None
    if part.key not in made:
        described = part.describe()
        thing = made[part.key] = blank(part, described)
        assign(thing, described["fields"])
        changes.brief.append(guard(thing))
    return made[part.key]
