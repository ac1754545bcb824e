"""Fits goplay's variables to the template engine of ansible-core 2.19 and later, which takes only types that it knows."""

from __future__ import annotations

import contextlib
import importlib
from collections.abc import Iterator, Mapping
from typing import Any

from . import wire


def internal(name: str) -> Any:
    return importlib.import_module("ansible._internal._templating." + name)


class Evaluating(Mapping):  # type: ignore[type-arg]  # Python 3.8 can't subscript it
    """Has the engine evaluate each variable as it is read, as it would one in a plain dict."""

    def __init__(self, variables: wire.Lazy) -> None:
        self.variables = variables
        self.evaluated: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        if name not in self.evaluated:
            lazy_containers = internal("_lazy_containers")._AnsibleLazyTemplateMixin
            self.evaluated[name] = lazy_containers._try_create({name: self.variables[name]})[name]
        return self.evaluated[name]

    def __contains__(self, name: object) -> bool:
        return name in self.variables

    def __iter__(self) -> Iterator[str]:
        return iter(self.variables)

    def __len__(self) -> int:
        return len(self.variables)

    def __bool__(self) -> bool:
        return True


def install() -> None:
    jinja = internal("_jinja_bits")
    layers_of = jinja._flatten_and_lazify_vars

    def with_ours(variables: Any) -> Any:
        if isinstance(variables, Evaluating):
            return [variables]
        return [Evaluating(variables)] if isinstance(variables, wire.Lazy) else layers_of(variables)

    jinja._flatten_and_lazify_vars = with_ours
    internal("_lazy_containers").register_known_types(wire.Lazy)


@contextlib.contextmanager
def inside_template(templar: Any) -> Iterator[None]:
    """Filters, tests and lookups expect to be called by a template."""
    options = internal("_engine").TemplateOptions.DEFAULT
    template = internal("_utils").TemplateContext(template_value=None, templar=templar._engine, options=options)
    with template, internal("_jinja_common").JinjaCallContext(accept_lazy_markers=False):
        with internal("_jinja_plugins")._LookupContext(invoked_as_with=False):
            yield
