"""goplay's inventory as Ansible's own hosts and groups."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from . import changes, project, wire


def fill(data: Any, listing: dict[str, Any]) -> None:
    """Makes an InventoryData hold what a listing does. The objects that it has already stay the same ones."""
    hostvars = listing.pop("_meta")["hostvars"]
    for name in [name for name in data.hosts if name not in hostvars]:
        data.remove_host(data.hosts[name])
    for name, variables in hostvars.items():
        data.add_host(name)
        vars(data.hosts[name])["vars"] = dict(variables)
    for name in listing:
        if name not in data.groups:
            data.groups[name] = project.ansible("inventory.group").Group(name)
    for name, described in listing.items():
        group = data.groups[name]
        group.vars, group.priority = dict(described["vars"]), described["priority"]
        for child in described["children"]:
            group.add_child_group(data.groups[child])
    for name, described in listing.items():
        group, members = data.groups[name], set(described["hosts"])
        for host in [host for host in group.hosts if host.name not in members]:
            group.remove_host(host)
        for host in described["hosts"]:
            data.add_host(host, name)


class Mirror:
    """A copy of the inventory. What a plugin changes in it goes to `apply`, in the form that Inventory.Amend takes."""

    def __init__(self, apply: Callable[[dict[str, Any]], None]) -> None:
        self.data = project.ansible("inventory.data").InventoryData()
        self.apply = apply
        self.revision = None
        self.watches: dict[str, changes.Watch] = {}
        self.group_watches: list[changes.Watch] = []
        # touched holds the hosts whose variables were reached for since they were last settled.
        self.touched: set[str] = set()
        self.shape: Any = None
        self.members: dict[str, set[str]] = {}
        self.host_class = self.watched_host_class()

    def watched_host_class(self) -> type:
        def read(host: Any) -> Any:
            self.touch(host)
            return vars(host)["vars"]

        def write(host: Any, variables: Any) -> None:
            self.touch(host)
            vars(host)["vars"] = variables

        return type("Host", (project.ansible("inventory.host").Host,), {"vars": property(read, write)})

    def touch(self, host: Any) -> None:
        self.touched.add(host.name)
        if host.name not in self.watches:
            self.watches[host.name] = changes.Watch(lambda: vars(host)["vars"], functools.partial(self.send, "hosts", host.name))

    def send(self, kind: str, name: str, changed: dict[str, Any], removed: list[str]) -> None:
        self.apply({kind: {name: {"set": changed, "unset": removed}}})

    def update(self, revision: Any) -> bool:
        if revision == self.revision:
            return False
        self.revision = revision
        fill(self.data, wire.ask("inventory"))
        for host in self.data.hosts.values():
            host.__class__ = self.host_class
        # A plugin may still hold a host from before.
        followed, self.watches = self.watches, {}
        for name in followed:
            if name in self.data.hosts:
                self.touch(self.data.hosts[name])
        self.note_shape()
        return True

    def host(self, name: str) -> Any:
        host = self.data.get_host(name) or project.ansible("inventory.host").Host(name)
        host.__class__ = self.host_class
        return host

    def current_shape(self) -> Any:
        return len(self.data.hosts), [(g.name, g.priority, len(g.hosts), len(g.child_groups)) for g in self.data.groups.values()]

    def note_shape(self) -> None:
        self.shape = self.current_shape()
        self.members = {name: {host.name for host in group.hosts} for name, group in self.data.groups.items()}
        self.members[""] = set(self.data.hosts)
        self.group_watches = [self.watch_group(group) for group in self.data.groups.values()]

    def watch_group(self, group: Any) -> changes.Watch:
        return changes.Watch(lambda: group.vars, functools.partial(self.send, "groups", group.name))

    def settle(self, everything: bool = False) -> None:
        """Applies what has changed. Only with `everything` does it look at variables that a plugin may have kept hold of."""
        for watch in self.group_watches:
            watch.settle()
        if self.shape != self.current_shape():
            self.settle_shape()
        touched, self.touched = self.touched, set()
        for name in self.watches if everything else touched:
            self.watches[name].settle()

    def settle_shape(self) -> None:
        before = self.members
        self.note_shape()
        for name, members in before.items():
            if name not in self.members or name != "ungrouped" and not members <= self.members[name]:
                raise changes.Refused("takes hosts or groups out of the inventory")
        hosts = {name: {"set": vars(host)["vars"]} for name, host in self.data.hosts.items() if name not in before[""]}
        groups = {
            name: {
                "set": {} if name in before else group.vars,
                "priority": group.priority,
                "hosts": [host.name for host in group.hosts if host.name not in before.get(name, ())],
                "children": [child.name for child in group.child_groups],
            }
            for name, group in self.data.groups.items()
        }
        self.apply(project.with_trust({"hosts": hosts, "groups": groups}))
        for name in hosts:
            self.host(name)
