"""Runs a task's action as Ansible does: its executor picks and sets up the connection, become, shell and action plugins.

goplay has evaluated the task, and judges the result, so the executor is stopped just before it would start the action.
"""

from __future__ import annotations

import contextlib
import functools
import inspect
import os
from typing import Any, NoReturn

from . import managers, native, playbook, project, wire

AnsibleExecutor: Any = project.ansible("executor.task_executor").TaskExecutor
# kept holds the connection of the last item, which the next may use again.
kept: list[Any] = []


class Ready(BaseException):
    """Carries the action and its variables out of the executor."""


class Executor(AnsibleExecutor):  # type: ignore[misc]  # Ansible ships no types
    _connection: Any

    def __setattr__(self, name: str, v: Any) -> None:
        if name == "_handler":
            v.run = functools.partial(self.stop_before, v)
        super().__setattr__(name, v)

    def stop_before(self, handler: Any, task_vars: Any) -> NoReturn:
        del handler.run
        self._connection = None  # or it would be closed on the way out
        raise Ready(handler, task_vars)


class Reports:
    """Stands in for the queue on which Ansible's worker tells of a job that it is polling."""

    def send_callback(self, method: str, result: Any) -> None:
        wire.ask("polled", plain(getattr(result, "_return_data", None) or result._result))


def prepare(action: str, collections: list[str]) -> None:
    """Does once what each task's process would do again. Ansible too loads an action's class before it forks."""
    project.warm_templates()
    for kind, name in (("action", "normal"), ("shell", "sh"), ("become", "sudo"), ("connection", "ssh"), ("connection", "local")):
        project.loader(kind).get(name, class_only=True)
    with contextlib.suppress(Exception):  # the task meets it again, and reports it
        project.loader("module").find_plugin(action, collection_list=collections)
        project.loader("action").get(action, class_only=True, collection_list=collections)


def bypasses_host_loop(action: str, collections: list[str]) -> bool:
    plugin = project.loader("action").get(action, class_only=True, collection_list=collections)
    return bool(getattr(plugin, "BYPASS_HOST_LOOP", False))


def new_task(part: wire.Part, call: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """Returns the task with only what the executor needs, and its other fields."""
    described = part.describe()
    task = playbook.blank(part, described)
    task._loader = project.data_loader()
    task.get_search_path = lambda: list(call["search_path"])
    task._post_validate_args = lambda attribute, args, templar: args
    playbook.assign(task, call["fields"])
    task.untemplated_args = described["fields"]["args"]
    rest = {name: v for name, v in described["fields"].items() if name not in call["fields"]}
    return task, {**rest, **call["later_fields"]}


def new_executor(task: Any, call: dict[str, Any], variables: Any) -> Any:
    given = {
        "host": project.ansible("inventory.host").Host(call["host"]),
        "task": task,
        "job_vars": variables,
        "play_context": project.ansible("playbook.play_context").PlayContext(task._parent._play, call["passwords"]),
        "new_stdin": open(os.devnull),
        "loader": task._loader,
        "shared_loader_obj": project.ansible("plugins.loader"),
        "final_q": Reports(),
        "variable_manager": managers.manager(),
    }
    executor = Executor(**{name: given[name] for name in inspect.signature(AnsibleExecutor).parameters})
    executor._connection = kept[0] if kept else None
    return executor


def stand_ins(route: dict[str, Any] | None) -> dict[str, str]:
    """goplay has some connections and become methods that Ansible has only with a collection."""
    wanted = (("connection", "ansible_connection", "local"), ("become", "ansible_become_method", "sudo"))
    return {
        variable: other
        for kind, variable, other in wanted
        if route and route[kind] and not project.loader(kind).has_plugin(route[kind])
    }


def set_up(part: wire.Part, call: dict[str, Any], variables: Any, delegated: Any) -> tuple[Any, Any, Any]:
    """Returns the executor, the action and its variables; or for the action None, and the failed result."""
    task, later_fields = new_task(part, call)
    replaced = stand_ins(call["route"])
    (variables if delegated is None else delegated).update(replaced)
    if delegated is not None:
        variables["ansible_delegated_vars"] = {task.delegate_to: delegated}
    executor = new_executor(task, call, variables)
    try:
        with task_context(task):
            return executor, None, executor.run()
    except Ready as ready:
        handler, task_vars = ready.args
    executor._connection = handler._connection
    defaults = later_fields.pop("module_defaults", None)
    playbook.assign(task, later_fields)
    if defaults:  # for an action that hands the task on to a module
        resolve = getattr(task, "_load_module_defaults", lambda name, v: v)
        task.module_defaults = resolve("module_defaults", defaults)
    if "ansible_connection" in replaced:
        handler._connection.transport = task_vars["ansible_connection"] = call["route"]["connection"]
    if call["route"]:
        native.Route(handler._connection, task, task_vars, bool(replaced))
    else:
        if kept and kept[0] is not handler._connection:
            finish()
        kept[:] = [handler._connection]
    if getattr(handler._connection, "socket_path", None):
        wire.ask("persistent", handler._connection.socket_path)
    return executor, handler, task_vars


def task_context(task: Any) -> Any:
    if project.release() < (2, 19):
        return contextlib.nullcontext()
    return project.ansible("_internal._task").TaskContext(task)


def run(part: wire.Part, call: dict[str, Any], variables: Any, delegated: Any) -> dict[str, Any]:
    """Returns the result, and whether the task's own conditions are to judge it."""
    if call["route"]:
        finish()
    executor, handler, task_vars = set_up(part, call, variables, delegated)
    if handler is None:
        return {"result": plain(task_vars), "final": True}
    task, errors = handler._task, project.ansible("errors")
    task_vars.assigned.clear()
    try:
        with task_context(task):
            try:
                result = handler.run(task_vars=task_vars)
            finally:
                handler.cleanup()
            if task.async_val and task.poll and not call["route"] and not result.get("skipped") and not result.get("failed"):
                result = executor._poll_async_result(result=result, templar=handler_templar(handler), task_vars=task_vars)
    except (errors.AnsibleActionFail, errors.AnsibleActionSkip) as outcome:
        verdict = "skipped" if isinstance(outcome, errors.AnsibleActionSkip) else "failed"
        details = outcome.result_contribution if hasattr(outcome, "result_contribution") else outcome.result
        return {"result": plain({**details, verdict: True, "msg": str(outcome)}), "final": True}
    except errors.AnsibleConnectionFailure as failure:
        return {"unreachable": str(failure)}
    except wire.Lacking as lack:
        raise wire.Lacking(f"the action plugin {task.action} {lack}") from None
    finally:
        task._loader.cleanup_all_tmp_files()
    if task_vars.assigned:
        wire.ask("assign", variables.handle, project.with_trust(task_vars.assigned))
    return {"result": plain(result), "final": False}


def handler_templar(handler: Any) -> Any:
    return getattr(handler._templar, "_engine", handler._templar)


def plain(result: Any) -> Any:
    """Since 2.19 a result holds its warnings and its exception as objects."""
    if project.release() < (2, 19):
        return result
    return project.ansible("utils.vars").transform_to_native_types(result, redact=False)


def reset(part: wire.Part, call: dict[str, Any], variables: Any, delegated: Any) -> None:
    """Carries out `meta: reset_connection`."""
    _, handler, failure = set_up(part, call, variables, delegated)
    if handler is None:
        wire.fail(failure["msg"])
    if getattr(handler._connection, "socket_path", None):
        close_persistent([handler._connection.socket_path])
    else:
        handler._connection.reset()


def finish() -> None:
    while kept:
        with contextlib.suppress(Exception):  # as in Ansible, the task has its result by now
            kept.pop().close()


def close_persistent(sockets: list[str]) -> None:
    """Ends the sessions with network devices, as Ansible does after each play."""
    connections = project.ansible("module_utils.connection")
    for path in sockets:
        with contextlib.suppress(connections.ConnectionError):  # it has ended already
            connections.Connection(path).reset()
