"""Inventory and vars plugins."""

from __future__ import annotations

import functools
from typing import Any

from . import changes, hosts, project, wire

SOURCE_VARIABLES = ("inventory_file", "inventory_dir")
sources_read: set[str] = set()


def find(kind: str, name: str) -> Any:
    plugin = project.loader(kind).get(name)
    if plugin is None:
        hint = f": try `ansible-galaxy collection install {name.rsplit('.', 1)[0]}`" if name.count(".") > 1 else ""
        wire.fail(f"the {kind} plugin {name} is not installed{hint}")
    return plugin


def read_source(name: str, source: str, earlier: dict[str, Any]) -> Any:
    plugin = find("inventory", name)
    if not plugin.verify_file(source):
        return None
    data = project.ansible("inventory.data").InventoryData()
    hosts.fill(data, earlier)
    before = {host.name: dict(host.vars) for host in data.hosts.values()}
    data.current_source = source
    # `meta: refresh_inventory` passes over the plugin's cache.
    use_cache = not project.settings["flags"].get("flush_cache") and source not in sources_read
    plugin.parse(data, project.data_loader(), source, cache=use_cache)
    sources_read.add(source)
    if hasattr(plugin, "update_cache_if_changed") and hasattr(getattr(plugin, "_cache", None), "update_cache_if_changed"):
        plugin.update_cache_if_changed()

    def added(host: Any) -> Any:
        old = before.get(host.name, {})
        return {k: v for k, v in host.vars.items() if k not in SOURCE_VARIABLES and (k not in old or old[k] is not v)}

    listing: dict[str, Any] = {"_meta": {"hostvars": {host.name: added(host) for host in data.hosts.values()}}}
    for group in data.groups.values():
        members = [host.name for host in group.hosts]
        if group.name == "all":  # a host that is in no group must still be listed
            members = [host.name for host in data.hosts.values() if not host.groups or host.name in members]
        variables = {**group.vars, "ansible_group_priority": group.priority}
        listing[group.name] = {"hosts": members, "vars": variables, "children": [g.name for g in group.child_groups]}
    return project.with_trust(listing)


def stage_of(name: str, enabled: bool) -> str:
    """Gives the vars plugin's own word on when it runs, "" if it has none, or "never"."""
    plugin = find("vars", name)
    asks = [getattr(plugin, mark) for mark in ("REQUIRES_ENABLED", "REQUIRES_WHITELIST") if hasattr(plugin, mark)]
    if asks and type(plugin).__module__.startswith("ansible_collections."):
        wire.send("warn", f"REQUIRES_ENABLED is not supported in {name}: a collection's vars plugin always needs enabling")
    if asks and asks[0] and not enabled:
        return "never"
    try:
        return str(plugin.get_option("stage") or "")
    except (AttributeError, KeyError):
        return ""


@functools.lru_cache(maxsize=None)
def mirror() -> hosts.Mirror:
    def refuse(changed: dict[str, Any]) -> None:
        raise changes.Refused("changes the hosts or groups that it is given")

    return hosts.Mirror(refuse)


def variables_of(name: str, folder: str, owners: list[str], are_hosts: bool, revision: str) -> Any:
    plugin = find("vars", name)
    mirror().update(revision)
    entities = [mirror().host(owner) if are_hosts else mirror().data.groups[owner] for owner in owners]
    try:
        if hasattr(plugin, "get_vars"):
            variables = plugin.get_vars(project.data_loader(), folder, entities)
        else:  # the oldest interface
            read = plugin.get_host_vars if are_hosts else plugin.get_group_vars
            variables = {key: item for owner in owners for key, item in read(owner).items()}
        mirror().settle()
    except wire.Lacking as lack:
        raise wire.Lacking(f"the vars plugin {name} {lack}") from None
    return project.with_trust(variables)
