"""Runs ansible-playbook many times while importing it once.

Each line of standard input is JSON: a folder and the arguments. The output goes to the file `output` in that folder,
and the exit code to standard output.
"""

import importlib
import json
import os
import sys


def run(folder: str, arguments: list[str]) -> None:
    os.chdir(folder)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(os.open("output", os.O_WRONLY | os.O_CREAT | os.O_TRUNC), 1)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    sys.modules["ansible.cli.playbook"].main(["ansible-playbook", *arguments])


def main() -> None:
    for name in ("cli.playbook", "plugins.strategy.linear", "plugins.connection.ssh", "plugins.filter.core"):
        importlib.import_module("ansible." + name)
    for line in sys.stdin:
        folder, arguments = json.loads(line)
        child = os.fork()
        if child == 0:
            run(folder, arguments)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)


if __name__ == "__main__":
    main()
