"""Times Jinja2 itself on work that is compiled beforehand.

Reads {"variables": …, "conditions": […], "template": …} as JSON, and prints the CPU time of each with its output.
"""

import importlib
import json
import sys
import time
from collections.abc import Callable
from typing import Any


def nanoseconds(work: Callable[[], object]) -> float:
    start, count = time.process_time_ns(), 0
    while time.process_time_ns() - start < 1e9:
        work()
        count += 1
    return (time.process_time_ns() - start) / count


def main() -> None:
    jinja: Any = importlib.import_module("jinja2")
    job = json.load(sys.stdin)
    environment = jinja.Environment(trim_blocks=True, undefined=jinja.StrictUndefined)
    conditions = [environment.compile_expression(text) for text in job["conditions"]]
    template = environment.from_string(job["template"])
    work: dict[str, Callable[[], object]] = {
        "conditions": lambda: [bool(condition(job["variables"])) for condition in conditions],
        "template": lambda: template.render(job["variables"]),
    }
    json.dump({name: {"ns": nanoseconds(run), "output": str(run())} for name, run in work.items()}, sys.stdout)


main()
