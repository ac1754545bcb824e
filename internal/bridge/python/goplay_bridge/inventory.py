"""Inventory and vars plugins."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from . import marks, project, wire

SOURCE_VARIABLES = ("inventory_file", "inventory_dir")


def find(kind: str, name: str) -> Any:
    plugin = project.loader(kind).get(name)
    if plugin is None:
        hint = f": try `ansible-galaxy collection install {name.rsplit('.', 1)[0]}`" if name.count(".") > 1 else ""
        wire.fail(f"the {kind} plugin {name} is not installed{hint}")
    return plugin


def with_trust(v: Any) -> Any:
    """Marks the templates that Ansible would evaluate later, because goplay evaluates only marked text."""
    if isinstance(v, Mapping):
        return {key: with_trust(item) for key, item in v.items()}
    if isinstance(v, list):
        return [with_trust(item) for item in v]
    if not isinstance(v, str) or not re.search(r"\{[{%#]", v):
        return v
    trusted = project.ansible("template").is_trusted_as_template(v) if marks.trust_marker() else not hasattr(v, "__UNSAFE__")
    return wire.Template(v) if trusted else v


def fill(data: Any, listing: dict[str, Any]) -> None:
    for host, variables in listing.pop("_meta")["hostvars"].items():
        data.add_host(host)
        data.hosts[host].vars.update(variables)
    for name in listing:
        data.add_group(name)
    for name, group in listing.items():
        data.groups[name].vars.update(group["vars"])
        for child in group["children"]:
            data.groups[name].add_child_group(data.groups[child])
        for host in group["hosts"]:
            data.add_host(host, name)


def read_source(name: str, source: str, earlier: dict[str, Any]) -> Any:
    plugin = find("inventory", name)
    if not plugin.verify_file(source):
        return None
    data = project.ansible("inventory.data").InventoryData()
    fill(data, earlier)
    before = {host.name: dict(host.vars) for host in data.hosts.values()}
    data.current_source = source
    plugin.parse(data, project.data_loader(), source, cache=not project.settings["flags"]["flush_cache"])
    if getattr(plugin, "_cache", None):
        plugin.update_cache_if_changed()

    def added(host: Any) -> Any:
        old = before.get(host.name, {})
        return {k: v for k, v in host.vars.items() if k not in SOURCE_VARIABLES and (k not in old or old[k] is not v)}

    listing: dict[str, Any] = {"_meta": {"hostvars": {host.name: added(host) for host in data.hosts.values()}}}
    for group in data.groups.values():
        hosts = [host.name for host in group.hosts]
        if group.name == "all":  # a host that is in no group must still be listed
            hosts = [host.name for host in data.hosts.values() if not host.groups or host.name in hosts]
        listing[group.name] = {"hosts": hosts, "vars": group.vars, "children": [g.name for g in group.child_groups]}
    return with_trust(listing)


def variables_of(name: str, folder: str, entity: str, is_host: bool) -> Any:
    plugin = find("vars", name)
    owner = project.ansible("inventory.host").Host(entity) if is_host else project.ansible("inventory.group").Group(entity)
    if not hasattr(plugin, "get_vars"):  # the oldest interface
        return with_trust(plugin.get_host_vars(entity) if is_host else plugin.get_group_vars(entity))
    return with_trust(plugin.get_vars(project.data_loader(), folder, [owner]))
