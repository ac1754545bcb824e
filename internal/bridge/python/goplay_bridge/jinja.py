"""Filters, tests and lookups."""

from __future__ import annotations

import contextlib
import functools
import importlib.util
import re
import sys
import types
import zlib
from pathlib import Path
from typing import Any

from . import marks, newer_templates, project, wire, worker

# A lookup's file is loaded here before any task, to load what it imports. Ansible loads it afresh in each task.
loaded_early: dict[str, tuple[types.CodeType, dict[str, Any]]] = {}


def load(kind: str, file: str) -> Any:
    """Loads a project's own file without Ansible's loader, which may not be installed."""
    if re.search(rb"^\s*(from|import)\s+ansible", Path(file).read_bytes(), re.MULTILINE) and importlib.util.find_spec("ansible"):
        project.start_ansible()
    name = f"ansible.plugins.{kind}.{zlib.crc32(file.encode())}_{Path(file).stem}"
    spec: Any = importlib.util.spec_from_file_location(name, file)
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    project.share(kind, file, module)
    return module


@functools.lru_cache(maxsize=None)
def functions_in(kind: str, file: str) -> Any:
    module = project.loaded_by_ansible(kind, file) or load(kind, file)
    plugin = getattr(module, kind.title() + "Module", None)
    return getattr(plugin(), kind + "s")() if plugin else {}


@functools.lru_cache(maxsize=None)
def function(kind: str, name: str, file: str) -> Any:
    if file:
        return functions_in(kind, file).get(name)
    if project.release() >= (2, 14):
        plugin = project.loader(kind).get(name)
        return plugin and plugin.j2_function
    return getattr(project.templar(project.data_loader(), {}).environment, kind + "s").get(name)


def exists(kind: str, name: str) -> bool:
    """Loads a plugin from wherever Ansible finds it."""
    if kind == "lookup":
        return bool(project.loader(kind).has_plugin(name))
    try:
        return function(kind, name, "") is not None
    except KeyError:
        return False


def prepare_function(kind: str, name: str, file: str) -> None:
    if wanted_first(function(kind, name, file)):
        project.warm_templates()


def names_in(kind: str, file: str) -> list[str]:
    return list(functions_in(kind, file))


def prepare_lookup(name: str) -> None:
    """Does once what each task's process would do again."""
    project.warm_templates()
    try:
        plugin = project.loader("lookup").get(name, class_only=True)
        module = sys.modules[plugin.__module__]
        if not plugin._original_path.startswith(project.ansible("plugins").__path__[0]):
            code = compile(Path(plugin._original_path).read_bytes(), plugin._original_path, "exec", dont_inherit=True)
            loaded_early[name] = code, vars(module)
    except Exception:  # the task meets it again, and reports it
        pass


def wanted_first(run: Any) -> str | None:
    marks = getattr(run, "__dict__", {})
    wanted: str | None = getattr(marks.get("jinja_pass_arg"), "name", None)
    for old, new in (("contextfilter", "context"), ("evalcontextfilter", "eval_context"), ("environmentfilter", "environment")):
        wanted = new if marks.get(old) else wanted
    return wanted


def leading_argument(run: Any, variables: Any) -> list[Any]:
    """Gives Jinja's context or environment to a function that asks for one."""
    wanted = wanted_first(run)
    if not wanted:
        return []
    environment = project.templar(project.data_loader(), variables).environment
    if wanted == "environment":
        return [environment]
    context = environment.context_class(environment, variables, None, {})
    return [context if wanted == "context" else context.eval_ctx]


def apply(kind: str, name: str, file: str, args: list[Any], keywords: dict[str, Any], variables: Any) -> Any:
    with inside_template(variables):
        if kind == "lookup":
            return look_up(name, args, keywords, variables)
        run = function(kind, name, file)
        result = run(*leading_argument(run, variables), *args, **keywords)
        return list(result) if isinstance(result, types.GeneratorType) else result


def inside_template(variables: Any) -> Any:
    if not marks.trust_marker():
        return contextlib.nullcontext()
    return newer_templates.inside_template(project.templar(project.data_loader(), variables))


def look_up(name: str, terms: list[Any], keywords: dict[str, Any], variables: Any) -> Any:
    if worker.in_task() and name in loaded_early:
        exec(*loaded_early.pop(name))
    files = project.data_loader()
    plugin = project.loader("lookup").get(name, loader=files, templar=project.templar(files, variables))
    if plugin is None:
        wire.fail(f"lookup plugin ({name}) not found")
    try:
        found = plugin.run(terms, variables=variables, **keywords)
        found = list(found) if isinstance(found, types.GeneratorType) else found
    finally:
        files.cleanup_all_tmp_files()
    if variables.assigned:
        wire.ask("assign", variables.handle, project.with_trust(variables.assigned))
    return found
