"""What goplay has said about the run, and the start of the user's Ansible, which waits until a plugin needs it."""

from __future__ import annotations

import functools
import importlib
import os
import re
import sys
import warnings
from collections.abc import Mapping
from typing import Any

from . import marks, newer_templates, wire

LOADERS = (
    "action", "become", "cache", "callback", "cliconf", "connection", "filter", "fragment", "httpapi", "inventory", "lookup",
    "module", "module_utils", "netconf", "ps_module_utils", "shell", "terminal", "test", "vars",
)
settings: dict[str, Any] = {}
# shared holds the plugins that were loaded without Ansible's loader, by kind and file.
shared: dict[tuple[str, str], Any] = {}


def configure(given: dict[str, Any]) -> None:
    settings.update(given)
    if start_ansible.cache_info().currsize:
        add_folders()


def share(kind: str, file: str, module: Any) -> None:
    """Keeps Ansible from loading a second copy, with a state of its own."""
    shared[kind, os.path.realpath(file)] = module
    if start_ansible.cache_info().currsize:
        add_folders()


def loaded_by_ansible(kind: str, file: str) -> Any:
    return loader(kind)._module_cache.get(os.path.realpath(file)) if start_ansible.cache_info().currsize else None


def ansible(module: str) -> Any:
    start_ansible()
    return importlib.import_module("ansible." + module)


def loader(kind: str) -> Any:
    return getattr(ansible("plugins.loader"), kind + "_loader")


def release() -> tuple[int, ...]:
    return tuple(int(part) for part in ansible("release").__version__.split(".")[:2])


@functools.lru_cache(maxsize=None)
def start_ansible() -> None:
    warnings.simplefilter("ignore")  # Ansible's own commands hide these too
    sys.argv[:] = settings["command_line"] or ["ansible-playbook"]
    loaders = importlib.import_module("ansible.plugins.loader")
    if hasattr(loaders, "init_plugin_loader"):
        loaders.init_plugin_loader()
    for module in ("template", "utils.unsafe_proxy", "parsing.dataloader"):  # marks.py looks for what they define
        importlib.import_module("ansible." + module)
    if marks.trust_marker():
        newer_templates.install()
    display = importlib.import_module("ansible.utils.display").Display()
    display.verbosity = settings["flags"]["verbosity"]
    display.warning = lambda msg, *args, **kwargs: wire.send("warn", str(msg))
    sys.modules["__main__"].display = display  # type: ignore[attr-defined]  # older plugins import it from there
    context: Any = importlib.import_module("ansible.context")
    context.CLIARGS = type(context.CLIARGS)(settings["flags"])
    for folder in settings["flags"].get("module_path") or ():
        loaders.module_loader.add_directory(folder)
    add_folders()


def add_folders() -> None:
    loaders = importlib.import_module("ansible.plugins.loader")
    for folder in settings["folders"]:
        for kind in LOADERS:
            plugins = getattr(loaders, kind + "_loader")
            if os.path.isdir(os.path.join(folder, plugins.subdir)):
                plugins.add_directory(folder, with_subdir=True)
    for (kind, file), module in shared.items():
        getattr(loaders, kind + "_loader")._module_cache.setdefault(file, module)
    collections = importlib.import_module("ansible.utils.collection_loader")
    if hasattr(collections, "AnsibleCollectionConfig"):
        collections.AnsibleCollectionConfig.playbook_paths = settings["playbook_folders"]
    else:
        collections.set_collection_playbook_paths(settings["playbook_folders"])


class Vaults:
    """Stands in for the vault passwords, which goplay alone has."""

    secrets = ("goplay",)

    def decrypt(self, envelope: Any, *args: object, **keywords: object) -> Any:
        try:
            return wire.ask("decrypt", os.fsdecode(envelope))
        except wire.RemoteError as error:
            raise ansible("errors").AnsibleParserError(str(error)) from None


def data_loader() -> Any:
    """Makes a DataLoader that reads through goplay, which alone has the vault passwords."""
    files = ansible("parsing.dataloader").DataLoader()
    if settings["playbook_folders"]:
        files.set_basedir(settings["playbook_folders"][-1])

    def through_goplay(question: str, name: Any) -> Any:
        path = files.path_dwim(os.fsdecode(name))
        if not os.path.isfile(path):
            raise ansible("errors").AnsibleFileNotFound("Unable to retrieve file contents", file_name=path)
        try:
            return wire.ask(question, path)
        except wire.RemoteError as error:
            raise ansible("errors").AnsibleParserError(str(error)) from None

    files._vault = Vaults()
    files._get_file_contents = lambda file_name: through_goplay("read", file_name)
    files.load_from_file = lambda file_name, *args, **kwargs: through_goplay("load", file_name)
    return files


def templar(files: Any, variables: Any) -> Any:
    return ansible("template").Templar(loader=files, variables=variables)


@functools.lru_cache(maxsize=None)
def warm_templates() -> None:
    """Ansible loads much at its first template, which no task should have to do again."""
    templar(data_loader(), {}).template(marks.trusted("{{ true | bool }}"))


def with_trust(v: Any) -> Any:
    """Marks the templates that Ansible would evaluate later, because goplay evaluates only marked text."""
    if isinstance(v, Mapping):
        return {key: with_trust(item) for key, item in v.items()}
    if isinstance(v, list):
        return [with_trust(item) for item in v]
    if not isinstance(v, str) or not re.search(r"\{[{%#]", v):
        return v
    trusted = ansible("template").is_trusted_as_template(v) if marks.trust_marker() else not hasattr(v, "__UNSAFE__")
    return wire.Template(v) if trusted else v
