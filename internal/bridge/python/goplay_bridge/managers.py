"""The variable manager and the inventory manager that plugins reach through a play or a task."""

from __future__ import annotations

import functools
from collections.abc import Iterator, MutableMapping
from typing import Any, NoReturn

from . import changes, hosts, project, wire, worker

AnsibleVariableManager: Any = project.ansible("vars.manager").VariableManager
AnsibleInventoryManager: Any = project.ansible("inventory.manager").InventoryManager


def change(question: str, *args: Any) -> Any:
    """What a task's process does to its copy of the run ends with it, in Ansible too."""
    return None if worker.in_task() else wire.ask(question, *args)


def part_of(thing: Any) -> Any:
    if thing is not None and not hasattr(thing, "_part"):
        raise wire.Lacking(f"asks for the variables of a {type(thing).__name__} that it made itself")
    return thing and thing._part


class InventoryManager(AnsibleInventoryManager):  # type: ignore[misc]  # Ansible ships no types
    def __init__(self) -> None:
        flags = project.settings["flags"]
        self.__dict__["parse_sources"] = lambda *args, **keywords: None  # goplay has read them
        super().__init__(project.data_loader())
        del self.__dict__["parse_sources"]
        self._sources = list(flags["inventory"])
        self.mirror = hosts.Mirror(self.amend)
        self._inventory = self.mirror.data
        super().subset(flags.get("subset"))

    def amend(self, changed: dict[str, Any]) -> None:
        before, after = change("amend", changed) or (None, None)
        if before == self.mirror.revision:
            self.mirror.revision = after
        self.clear_caches()

    def update(self, revision: Any) -> None:
        if self.mirror.update(revision):
            self.clear_caches()

    def enter_batch(self, names: list[str]) -> None:
        super().remove_restriction()
        if names:
            super().restrict_to_hosts([self.mirror.host(name) for name in names])

    def refuse(self, *args: object, **keywords: object) -> NoReturn:
        raise changes.Refused("reads the inventory again, or narrows the hosts of the run")

    subset = restrict_to_hosts = refresh_inventory = parse_sources = parse_source = refuse


class HostStore(MutableMapping):  # type: ignore[type-arg]  # Python 3.8 can't subscript it
    """What each host has gained of one kind: facts, or the variables of set_fact or of include_vars."""

    def __init__(self, kind: str) -> None:
        self.kind = kind

    def __getitem__(self, host: str) -> Any:
        changes.settle()
        stored = wire.ask("stored", self.kind, host)
        if not stored and self.kind == "facts":
            raise KeyError(host)
        changes.brief.append(changes.Watch(lambda: stored, functools.partial(self.store, host)).settle)
        return stored

    def store(self, host: str, changed: dict[str, Any], removed: list[str]) -> None:
        if removed:
            raise changes.Refused(f"removes the variables {removed} of {host}")
        change("store", self.kind, host, changed)

    def __setitem__(self, host: str, variables: Any) -> None:
        self.store(host, project.with_trust(variables), [name for name in self.get(host, ()) if name not in variables])

    def __delitem__(self, host: str) -> None:
        self[host] = {}

    def __iter__(self) -> Iterator[str]:
        return (host for host in list(manager()._inventory.hosts) if self.get(host))

    def __len__(self) -> int:
        return sum(1 for _ in self)


class VariableManager(AnsibleVariableManager):  # type: ignore[misc]
    # used says that a plugin has had the means to change the run.
    used = False

    def __init__(self) -> None:
        self._loader = project.data_loader()
        self._fact_cache = HostStore("facts")
        self._nonpersistent_fact_cache = HostStore("set")
        self._vars_cache = HostStore("included")
        self._omit_token = project.settings["omit"]
        self.safe_basedir = True

    @functools.cached_property
    def inventory(self) -> InventoryManager:
        made = InventoryManager()
        made.update(wire.ask("revision"))
        changes.lasting["inventory"] = made.mirror.settle
        return made

    @property
    def _inventory(self) -> InventoryManager:
        self.used = True
        if worker.in_task():
            self.inventory.update(wire.ask("revision"))
        return self.inventory

    @functools.cached_property
    def _extra_vars(self) -> Any:
        self.used = True
        given = wire.ask("extra variables")
        # A plugin may also put another dict in its place.
        self.__dict__["_extra_vars"] = given
        watch = changes.Watch(lambda: self._extra_vars, functools.partial(change, "set extra variables"))
        changes.lasting["extra variables"] = watch.settle
        return given

    def __setattr__(self, name: str, v: Any) -> None:
        if name in ("_extra_vars", "extra_vars"):
            name, _ = "_extra_vars", self._extra_vars  # starts the watch
        super().__setattr__(name, v)

    @property
    def _hostvars(self) -> Any:
        return self.get_vars()["hostvars"]

    @property
    def _options_vars(self) -> Any:
        return project.ansible("utils.vars").load_options_vars(self.get_vars()["ansible_version"])

    def get_vars(self, play: Any = None, host: Any = None, task: Any = None, *args: object, **keywords: object) -> Any:
        changes.settle()
        return wire.ask("variables", part_of(play), part_of(task), host and host.name)

    def get_delegated_vars_and_hostname(self, templar: Any, task: Any, variables: Any) -> Any:
        return {}, task.delegate_to  # goplay has found both

    def store(self, kind: str, host: Any, variables: Any) -> None:
        self.used = True
        change("store", kind, str(host), project.with_trust(variables))

    def set_host_facts(self, host: Any, facts: Any) -> None:
        self.store("facts", host, facts)

    def set_nonpersistent_facts(self, host: Any, facts: Any) -> None:
        self.store("set", host, facts)

    def set_host_variable(self, host: Any, varname: str, value: Any) -> None:
        self.store("included", host, {varname: value})

    def clear_facts(self, hostname: Any) -> None:
        change("clear facts", str(hostname))

    def set_inventory(self, inventory: object) -> NoReturn:
        raise changes.Refused("replaces the inventory")


@functools.lru_cache(maxsize=None)
def manager() -> VariableManager:
    return VariableManager()
