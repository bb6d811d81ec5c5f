"""Changes to how Ray starts and ends, for which `ray.init` has no argument."""

import shlex
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from rayem.cluster import idle_agent, machine

SMALLEST_OBJECT_STORE = 100_000_000  # bytes. Ray refuses less than 75 MiB.
_DASHBOARD_PORTS = "metrics_agent_port", "metrics_export_port", "dashboard_agent_listen_port"
_IDLE = shlex.join([sys.executable, "-I", "-S", idle_agent.__file__])


@contextmanager
def for_any_driver() -> Iterator[None]:
    from ray._private import ray_constants as constants
    from ray._private import utils

    with ExitStack() as stack:
        # Under `uv run`, Ray would upload the working folder and start each worker through uv.
        stack.enter_context(_replaced(constants, "RAY_ENABLE_UV_RUN_RUNTIME_ENV", False))
        # Ray's handlers for SIGTERM print a C++ stack trace, so the program keeps its own.
        if callable(signal.getsignal(signal.SIGTERM)):
            stack.enter_context(_replaced(constants, "RAY_DISABLE_FAILURE_SIGNAL_HANDLER", True))
            stack.enter_context(_replaced(utils, "set_sigterm_handler", lambda handler: None))
        yield


@contextmanager
def object_store_within_limits() -> Iterator[None]:
    """Ray would take its share of the whole machine's memory, whatever the job's limit."""
    from ray._private import ray_constants as constants

    share = int(machine.free_memory() * constants.DEFAULT_OBJECT_STORE_MEMORY_PROPORTION)
    most = min(constants.DEFAULT_OBJECT_STORE_MAX_MEMORY_BYTES, max(share, SMALLEST_OBJECT_STORE))
    with _replaced(constants, "DEFAULT_OBJECT_STORE_MAX_MEMORY_BYTES", most):
        yield


@contextmanager
def without_the_dashboard() -> Iterator[None]:
    """Start neither the dashboard's server nor its agent, nor the process that forwards logs.

    Ray starts all three even with the dashboard off, which takes seconds. A node would also wait
    for the agent, and abort if a busy machine or a network disk kept it for 15 seconds.
    """
    flags = f"--dashboard_agent_command={_IDLE}", *(f"--{port}=-1" for port in _DASHBOARD_PORTS)
    with _without(["start_api_server", "start_log_monitor"], *flags):
        yield


@contextmanager
def without_cluster_services() -> Iterator[None]:
    """One machine needs no autoscaler, and no agent that installs packages for the workers."""
    flags = f"--runtime_env_agent_command={_IDLE}", "--runtime_env_agent_port=-1"
    with _without(["start_monitor"], *flags):
        yield


@contextmanager
def ending_at_once() -> Iterator[None]:
    """Ray gives each daemon a second to end by itself, though they hold nothing that we keep."""
    from ray._private.node import Node

    kill = Node.kill_all_processes
    with _replaced(Node, "kill_all_processes", lambda node, **_: kill(node, check_alive=False)):
        yield


@contextmanager
def _without(steps: Sequence[str], *flags: str) -> Iterator[None]:
    """Skip these steps of a node's start. The flags overrule those that Ray gives its raylet."""
    from ray._private import ray_constants as constants
    from ray._private import services
    from ray._private.node import Node

    start = services.start_ray_process

    def start_process(command: list[str], kind: str, *more: Any, **options: Any) -> Any:
        added = flags if kind == constants.PROCESS_TYPE_RAYLET else ()
        return start([*command, *added], kind, *more, **options)

    with ExitStack() as stack:
        stack.enter_context(_replaced(services, "start_ray_process", start_process))
        for step in steps:
            stack.enter_context(_replaced(Node, step, lambda *_, **__: None))
        yield


@contextmanager
def _replaced(module: object, name: str, value: object) -> Iterator[None]:
    before = getattr(module, name)
    setattr(module, name, value)
    try:
        yield
    finally:
        setattr(module, name, before)
