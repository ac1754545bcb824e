"""Starts the worker from sources that arrive on a pipe, so that nothing is installed or written to disk."""

import importlib
import importlib.abc
import importlib.machinery
import json
import os
import sys
from types import ModuleType


class Sources(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def __init__(self, sources: "dict[str, str]") -> None:
        self.sources = sources

    def find_spec(self, name: str, path: object = None, target: object = None) -> "importlib.machinery.ModuleSpec | None":
        if name not in self.sources:
            return None
        return importlib.machinery.ModuleSpec(name, self, is_package="." not in name)

    def exec_module(self, module: ModuleType) -> None:
        exec(compile(self.sources[module.__name__], f"<{module.__name__}>", "exec"), vars(module))


if sys.version_info < (3, 8):
    sys.exit("goplay needs Python 3.8 or later for plugins: set GOPLAY_PYTHON")
sys.path[:] = [path for path in sys.path if path]  # the current folder is the user's, and holds no libraries
library = sys.argv.pop()
found = importlib.machinery.PathFinder.find_spec("ansible")
if library and not (found and found.origin and os.path.samefile(os.path.dirname(os.path.dirname(found.origin)), library)):
    sys.path.insert(0, library)  # plugins get the Ansible whose release goplay follows
requests = os.fdopen(3, "rb")
sys.meta_path.insert(0, Sources(json.loads(requests.readline())))
importlib.import_module("goplay_bridge.worker").start(requests)
