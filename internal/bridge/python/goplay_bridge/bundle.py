"""Packs a module with the module_utils that it imports. It reads Ansible's files, and runs none of them."""

from __future__ import annotations

import ast
import functools
import importlib
import importlib.util
import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from . import project, wire

CORE = "ansible.module_utils"
SHARED = re.compile(r"ansible\.module_utils\.|ansible_collections\.\w+\.\w+\.plugins\.module_utils\.")
OLD_IMPORT = b"#<<INCLUDE_ANSIBLE_MODULE_COMMON>>"


@functools.lru_cache(maxsize=None)
def ansible_folder() -> Path:
    spec = importlib.util.find_spec("ansible")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("No module named 'ansible'", name="ansible")
    return Path(spec.origin).parent


def builtin_module(name: str) -> str:
    """Finds the file of one of the installed Ansible's own modules."""
    files = (file for stem in (name, "_" + name) for file in (ansible_folder() / "modules").rglob(stem + ".py"))
    return str(next(files, ""))


def collection_folder(namespace: str, name: str) -> Path | None:
    folders = (Path(root, "ansible_collections", namespace, name) for root in project.settings["collection_roots"])
    return next((folder for folder in folders if folder.is_dir()), None)


def source_file(name: str) -> Path | None:
    """Finds the file of a module or a package, or the folder of a package that has none."""
    parts = name.split(".")
    if name.startswith(CORE):
        roots, rest = [*project.settings["module_utils"], ansible_folder() / "module_utils"], parts[2:]
    else:
        roots, rest = [collection_folder(parts[1], parts[2])], parts[3:]
    stems = [Path(root, *rest) for root in roots if root]
    files = (file for stem in stems for file in (stem / "__init__.py", Path(f"{stem}.py")) if file.is_file())
    return next(files, None) or next((stem for stem in stems if stem.is_dir()), None)


@functools.lru_cache(maxsize=None)
def routes(file: Path) -> Any:
    yaml = importlib.import_module("yaml")
    content = file.is_file() and yaml.load(file.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    return ((content or {}).get("plugin_routing") or {}).get("module_utils") or {}


def redirect(name: str) -> str | None:
    parts = name.split(".")
    if name.startswith(CORE):
        file, rest = ansible_folder() / "config/ansible_builtin_runtime.yml", parts[2:]
    elif folder := collection_folder(parts[1], parts[2]):
        file, rest = folder / "meta/runtime.yml", parts[5:]
    else:
        return None
    target: str | None = routes(file).get(".".join(rest), {}).get("redirect")
    if not target or target.startswith("ansible_collections."):
        return target
    return "ansible_collections.{}.{}.plugins.module_utils.{}".format(*target.split(".", 2))


@functools.lru_cache(maxsize=None)
def imports(source: bytes, package: str, file: str) -> list[tuple[str, str, bool]]:
    """Lists each import as a module, a name in it, and whether the file can't do without it."""

    def walk(node: ast.AST, needed: bool) -> Iterator[tuple[str, str, bool]]:
        if isinstance(node, ast.Import):
            yield from ((alias.name, "", needed) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package.rsplit(".", node.level - 1)[0] if node.level else ""
            module = ".".join(filter(None, (base, node.module)))
            yield from ((module, alias.name, needed) for alias in node.names)
        for child in ast.iter_child_nodes(node):
            if not isinstance(child, ast.expr):
                yield from walk(child, needed and isinstance(node, ast.Module))

    return list(walk(ast.parse(source, file), True))


class Bundle:
    def __init__(self, name: str) -> None:
        self.name = name
        self.seen: dict[str, bool] = {}
        self.files = {"ansible/__init__.py": (ansible_folder() / "release.py").read_bytes()}

    def add(self, name: str, source: bytes, file: str, is_package: bool = False) -> None:
        parts = name.split(".")
        self.files["/".join(parts) + ("/__init__.py" if is_package else ".py")] = source
        for depth in range(1, len(parts)):
            parent = ".".join(parts[:depth])
            if not (SHARED.match(parent) and self.include(parent)):
                self.files.setdefault("/".join(parts[:depth]) + "/__init__.py", b"")
        for module, member, needed in imports(source, name if is_package else ".".join(parts[:-1]), file):
            self.follow(module, member, needed)

    def follow(self, module: str, member: str, needed: bool) -> None:
        whole = f"{module}.{member}" if member else module
        if whole.startswith(CORE + ".six."):  # its submodules are made when it runs
            module = whole = CORE + ".six"
        if not SHARED.match(whole) or self.include(whole):
            return
        if SHARED.match(module) and (self.include(module) or self.include_moved(module)) or self.include_moved(whole):
            return
        if needed:
            wire.fail(f"Could not find imported module support code for {self.name}.  Looked for ({[whole, module]})")

    def include(self, name: str) -> bool:
        if name not in self.seen:
            file = source_file(name)
            self.seen[name] = file is not None
            if file:
                source = b"" if file.is_dir() else file.read_bytes()
                self.add(name, source, str(file), file.is_dir() or file.name == "__init__.py")
        return self.seen[name]

    def include_moved(self, name: str) -> bool:
        target = redirect(name)
        if target and target.startswith("ansible_collections.") and not collection_folder(*target.split(".")[1:3]):
            wire.fail(f"{name} has moved, and goplay is unable to locate collection {'.'.join(target.split('.')[1:3])}")
        if target:
            self.seen[name] = True
            self.add(name, f"import sys\nimport {target} as moved\nsys.modules[__name__] = moved\n".encode(), name, True)
        return bool(target)


def pack(name: str, file: str, source: bytes) -> bytes:
    bundle = Bundle(name)
    bundle.add(name, source.replace(OLD_IMPORT, b"from ansible.module_utils.basic import *"), file)
    bundle.include(CORE + ".basic")
    # Since 2.19 these are imported by a name that is computed.
    for profile in (ansible_folder() / "module_utils/_internal/_json/_profiles").glob("_module_*.py"):
        bundle.include(f"{CORE}._internal._json._profiles.{profile.stem}")
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path, content in sorted(bundle.files.items()):
            archive.writestr(zipfile.ZipInfo(path), content, zipfile.ZIP_DEFLATED, 1)
    return packed.getvalue()


def rehearse(name: str, file: str) -> None:
    """Does a later pack's slow part. A task may change the files before then, so only what goes by content is kept."""
    try:
        pack(name, file, Path(file).read_bytes())
    finally:
        routes.cache_clear()
