"""Text that may or may not be templated, secrets and undefined values, in the types of whichever Ansible is loaded."""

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
    return mark(text) if mark else from_yaml("AnsibleUnicode", text)


def from_yaml(kind: str, v: Any) -> Any:
    """Before 2.19 what was read from YAML has types of its own, which plugins test for."""
    objects = None if trust_marker() else sys.modules.get("ansible.parsing.yaml.objects")
    return getattr(objects, kind)(v) if objects else v


class OpenVault:
    """Stands in for the passwords of one secret, which goplay has opened already."""

    def __init__(self, text: str) -> None:
        self.text = text

    def decrypt(self, *args: object, **keywords: object) -> bytes:
        return self.text.encode(errors="surrogateescape")


class ShutVault:
    """Stands in for the passwords of one secret that goplay could not open."""

    def __init__(self, reason: str) -> None:
        self.reason = reason

    def decrypt(self, *args: object, **keywords: object) -> NoReturn:
        raise sys.modules["ansible.errors"].AnsibleError(self.reason)


def sealed(envelope: str, reason: str) -> Any:
    """Gives a secret that fails only when it is used."""
    if secret_tag():
        return sys.modules["ansible.parsing.vault"].EncryptedString(ciphertext=envelope)
    objects = sys.modules.get("ansible.parsing.yaml.objects")
    if not objects:
        return undefined(reason)
    wrapped = objects.AnsibleVaultEncryptedUnicode(envelope.encode())
    wrapped.vault = ShutVault(reason)
    return wrapped


def secret_tag() -> Any:
    """Since 2.19 a secret is text with this tag, and before it an object of its own."""
    return getattr(sys.modules.get("ansible._internal._datatag._tags"), "VaultedValue", None)


def secret(text: str, envelope: str) -> Any:
    """Gives a value that Ansible's YAML and JSON writers know how to keep encrypted."""
    if secret_tag():
        return secret_tag()(ciphertext=envelope).tag(text)
    objects = sys.modules.get("ansible.parsing.yaml.objects")
    if not objects:
        return unsafe(text)
    wrapped = objects.AnsibleVaultEncryptedUnicode(envelope.encode())
    wrapped.vault = OpenVault(text)
    return wrapped


def envelope_of(v: Any) -> str | None:
    if secret_tag():
        tag = secret_tag().get_tag(v)
        return str(tag.ciphertext) if tag else None
    return str(v._ciphertext.decode()) if hasattr(v, "__ENCRYPTED__") else None


def undefined(message: str) -> Any:
    jinja = sys.modules.get("jinja2")
    if not jinja:
        return Undefined(message)
    ansibles = None if trust_marker() else getattr(sys.modules.get("ansible.template"), "AnsibleUndefined", None)
    return (ansibles or jinja.StrictUndefined)(hint=message)


def is_undefined(v: object) -> bool:
    jinja = sys.modules.get("jinja2")
    return isinstance(v, (Undefined, jinja.Undefined) if jinja else Undefined)
