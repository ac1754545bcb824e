"""What goplay has said about the run, and the start of the user's Ansible, which waits until a plugin needs it."""

from __future__ import annotations

import functools
import importlib
import os
import warnings
from typing import Any

from . import wire

KINDS = ("filter", "test", "lookup", "action", "inventory", "vars", "callback", "cache", "doc_fragments")
settings: dict[str, Any] = {}


def configure(given: dict[str, Any]) -> None:
    settings.update(given)
    if start_ansible.cache_info().currsize:
        add_folders()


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
    os.environ["ANSIBLE_VERBOSITY"] = str(settings["verbosity"])
    loaders = importlib.import_module("ansible.plugins.loader")
    if hasattr(loaders, "init_plugin_loader"):
        loaders.init_plugin_loader()
    for module in ("template", "utils.unsafe_proxy"):  # marks.py looks for them
        importlib.import_module("ansible." + module)
    display = importlib.import_module("ansible.utils.display").Display()
    display.verbosity = settings["verbosity"]
    display.warning = lambda msg, *args, **kwargs: wire.send("warn", str(msg))
    context: Any = importlib.import_module("ansible.context")
    context.CLIARGS = type(context.CLIARGS)(settings["flags"])
    add_folders()


def add_folders() -> None:
    loaders = importlib.import_module("ansible.plugins.loader")
    for folder in settings["folders"]:
        for kind in KINDS:
            plugins = getattr(loaders, "fragment_loader" if kind == "doc_fragments" else kind + "_loader")
            if os.path.isdir(os.path.join(folder, plugins.subdir)):
                plugins.add_directory(folder, with_subdir=True)
    collections = importlib.import_module("ansible.utils.collection_loader")
    if hasattr(collections, "AnsibleCollectionConfig"):
        collections.AnsibleCollectionConfig.playbook_paths = settings["playbook_folders"]
    else:
        collections.set_collection_playbook_paths(settings["playbook_folders"])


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

    files._get_file_contents = lambda file_name: through_goplay("read", file_name)
    files.load_from_file = lambda file_name, *args, **kwargs: through_goplay("load", file_name)
    return files


def templar(files: Any, variables: Any) -> Any:
    return ansible("template").Templar(loader=files, variables=variables)
