"""Text that may or may not be templated, and undefined values, in the types of whichever Ansible is loaded."""

from __future__ import annotations

import sys
from typing import Any, NoReturn


class UndefinedError(Exception):
    """An undefined value was used, and Jinja is not loaded."""


class Undefined:
    """Stands in for Jinja's strict undefined value."""

    def __init__(self, message: str) -> None:
        self._undefined_message = message

    def refuse(self, *args: object) -> NoReturn:
        raise UndefinedError(self._undefined_message)

    __str__ = __iter__ = __len__ = __bool__ = __getitem__ = __getattr__ = __contains__ = __int__ = __float__ = refuse
    __add__ = __radd__ = __sub__ = __mul__ = __rmul__ = __mod__ = __lt__ = __gt__ = __eq__ = __hash__ = refuse


class UnsafeText(str):
    __UNSAFE__ = True


def trust_marker() -> Any:
    """Since 2.19 trusted text is marked, and before it unsafe text."""
    return getattr(sys.modules.get("ansible.template"), "trust_as_template", None)


def unsafe(text: str) -> Any:
    proxy = sys.modules.get("ansible.utils.unsafe_proxy")
    if trust_marker():
        return text
    return proxy.AnsibleUnsafeText(text) if proxy else UnsafeText(text)


def trusted(text: str) -> Any:
    mark = trust_marker()
    return mark(text) if mark else text


def undefined(message: str) -> Any:
    jinja = sys.modules.get("jinja2")
    if not jinja:
        return Undefined(message)
    ansibles = None if trust_marker() else getattr(sys.modules.get("ansible.template"), "AnsibleUndefined", None)
    return (ansibles or jinja.StrictUndefined)(hint=message)


def is_undefined(v: object) -> bool:
    jinja = sys.modules.get("jinja2")
    return isinstance(v, (Undefined, jinja.Undefined) if jinja else Undefined)
