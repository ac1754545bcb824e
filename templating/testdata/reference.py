"""Evaluates templates with real Ansible, all in one process.

Usage: reference.py VARIABLES.yml, with a JSON list of templates on standard input.
A template that begins with "? " is a condition. Prints a JSON list of outcomes.
"""

import datetime
import importlib
import json
import sys
import warnings
from collections.abc import Mapping
from typing import Any

plugins: Any = importlib.import_module("ansible.plugins.loader")
if hasattr(plugins, "init_plugin_loader"):
    plugins.init_plugin_loader()
template: Any = importlib.import_module("ansible.template")
LOADER: Any = importlib.import_module("ansible.parsing.dataloader").DataLoader()
TRUSTS = hasattr(template, "trust_as_template")


def plain(value: Any) -> Any:
    """Strips Ansible's subclasses, so that repr is Python's own."""
    if isinstance(value, Mapping):
        return {plain(key): plain(item) for key, item in value.items()}
    if isinstance(value, str):
        return str(value)
    if isinstance(value, tuple):
        return tuple(plain(item) for item in value)
    if isinstance(value, list):
        return [plain(item) for item in value]
    if isinstance(value, datetime.datetime):
        return datetime.datetime.fromisoformat(value.isoformat())
    if isinstance(value, datetime.date):
        return datetime.date.fromordinal(value.toordinal())
    return value


def evaluate(text: str, variables: dict[str, Any]) -> Any:
    templar = template.Templar(loader=LOADER, variables=variables)
    if TRUSTS and text.startswith("? "):
        return templar.evaluate_conditional(template.trust_as_template(text[2:]))
    if TRUSTS:
        return templar.template(template.trust_as_template(text))
    if not text.startswith("? "):
        return templar.template(text)
    conditional = importlib.import_module("ansible.playbook.conditional").Conditional(loader=LOADER)
    conditional.when = [text[2:]]
    return conditional.evaluate_conditional(templar, variables)


def outcome(text: str, variables: dict[str, Any]) -> str:
    try:
        return repr(plain(evaluate(text, dict(variables))))
    except Exception:  # noqa: BLE001 (any failure is an outcome)
        return "fails"


def main() -> None:
    warnings.simplefilter("ignore")
    options = {"trusted_as_template": True} if TRUSTS else {}
    variables = LOADER.load_from_file(sys.argv[1], **options)
    json.dump([outcome(text, variables) for text in json.load(sys.stdin)], sys.stdout)


main()
