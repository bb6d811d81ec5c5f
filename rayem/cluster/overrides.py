"""Changes to how Ray starts, for which `ray.init` has no argument."""

import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from rayem.cluster import machine

SMALLEST_OBJECT_STORE = 100_000_000  # bytes. Ray refuses less than 75 MiB.
_DASHBOARD_PORTS = "metrics_agent_port", "metrics_export_port", "dashboard_agent_listen_port"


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
def not_waiting_for_the_dashboard() -> Iterator[None]:
    """Tell a node that its dashboard agent serves no port, as Ray does where that is not installed.

    The node would wait for the agent to start, even with the dashboard off, and abort after 15
    seconds. A busy machine or a network disk can take longer.
    """
    from ray._private import ray_constants as constants
    from ray._private import services

    start = services.start_ray_process

    def start_process(command: list[str], kind: str, *more: Any, **options: Any) -> Any:
        if kind == constants.PROCESS_TYPE_RAYLET:
            command = [*command, *(f"--{port}=-1" for port in _DASHBOARD_PORTS)]
        return start(command, kind, *more, **options)

    with _replaced(services, "start_ray_process", start_process):
        yield


@contextmanager
def _replaced(module: object, name: str, value: object) -> Iterator[None]:
    before = getattr(module, name)
    setattr(module, name, value)
    try:
        yield
    finally:
        setattr(module, name, before)
