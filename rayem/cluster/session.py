"""Connecting to a Ray cluster, or starting one that stays on this machine."""

import logging
import os
import secrets
import signal
import site
import socket
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stdout, suppress
from pathlib import Path

import psutil

from rayem.cluster import machine, overrides
from rayem.core.errors import RayemError, UsageError
from rayem.core.text import first_line

# Left alone, Ray listens on the machine's outside address and reports its usage.
PRIVATE = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:9/",
}
# By default a raylet frees objects once a second, and so holds a second's worth of gradients.
FRUGAL = {"RAY_free_objects_period_milliseconds": "0"}
# Without a dashboard nothing reads Ray's metrics and its record of each call.
UNOBSERVED = {"RAY_enable_metrics_collection": "0", "RAY_task_events_report_interval_ms": "0"}
CONNECT_SECONDS = 5


@contextmanager
def embedded(cpus: int) -> Iterator[None]:
    """A Ray on loopback that contacts nothing, and leaves no process or file behind."""
    # Sockets go below this folder, and their paths are limited to about 100 bytes.
    parent = None if len(tempfile.gettempdir()) < 20 else "/tmp"
    with tempfile.TemporaryDirectory(prefix="ray", dir=parent, ignore_cleanup_errors=True) as home:
        # With this file in its daemons' home, no part of Ray asks clouds' metadata services.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        Path(home, "token").write_text(secrets.token_hex(32))
        scratch = {"HOME": home, "RAY_TMPDIR": home, "PYTHONUSERBASE": site.getuserbase()}
        scratch |= {"RAY_AUTH_TOKEN_PATH": f"{home}/token"} | FRUGAL | UNOBSERVED
        scratch |= {"OPENAI_API_KEY": ""}  # Only the driver asks a language model.
        # Inside a job of another Ray cluster, this one would take over that job's environment.
        scratch |= {"RAY_JOB_CONFIG_JSON_ENV_VAR": "{}"}
        others = set(psutil.Process().children())
        with _environment(PRIVATE), _quiet():
            from ray._private import ray_constants
            from ray._raylet import AuthenticationTokenLoader

            AuthenticationTokenLoader.instance().reset_cache()
            outward, ray_constants.ENABLE_RAY_CLUSTER = ray_constants.ENABLE_RAY_CLUSTER, False
            try:
                with _environment(scratch):
                    _start_node(cpus)
                daemons = set(psutil.Process().children()) - others
                try:
                    yield
                finally:
                    others = set(psutil.Process().children()) - daemons
            finally:
                _shut_down(set(psutil.Process().children()) - others)
                ray_constants.ENABLE_RAY_CLUSTER = outward
                AuthenticationTokenLoader.instance().reset_cache()


@contextmanager
def connected(address: str) -> Iterator[None]:
    import ray

    _check_reachable(address)
    with _quiet():
        try:
            with overrides.for_any_driver():
                ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
        except (ConnectionError, ValueError, ray.exceptions.RayError) as error:
            raise RayemError(f"--address {address}: {first_line(error)}") from None
        try:
            yield
        finally:
            ray.shutdown()


def _start_node(cpus: int) -> None:
    import ray

    with (
        overrides.for_any_driver(),
        overrides.object_store_within_limits(),
        overrides.without_the_dashboard(),
        overrides.without_cluster_services(),
    ):
        try:
            ray.init(
                "local",
                num_cpus=cpus,
                _memory=machine.for_workers()[1],
                include_dashboard=False,
                log_to_driver=False,
                logging_level=logging.ERROR,
                _skip_env_hook=True,
            )
        except Exception as error:  # Ray raises a plain Exception when its start times out.
            raise RayemError(
                f"Ray did not start on this machine: {first_line(error)} "
                "With --workers 0, the job runs without Ray."
            ) from None


def _check_reachable(address: str) -> None:
    """Ray itself goes on trying for minutes."""
    if "://" in address:
        raise UsageError("--address takes the head's HOST:PORT, or auto. From afar: rayem submit.")
    host, _, port = address.rpartition(":")
    if port.isdigit():
        try:
            socket.create_connection((host.strip("[]"), int(port)), CONNECT_SECONDS).close()
        except (OSError, OverflowError):
            raise RayemError(f"--address {address}: no Ray cluster answers there.") from None


def _shut_down(daemons: set[psutil.Process]) -> None:
    import ray

    started = set(daemons)
    for daemon in daemons:
        with suppress(psutil.Error):
            started.update(daemon.children(recursive=True))
    with overrides.ending_at_once():
        ray.shutdown()
    for process in started:  # Ray does not wait for its workers
        with suppress(psutil.Error):
            process.kill()


@contextmanager
def _quiet() -> Iterator[None]:
    """Keep Ray off standard output, where trees may go, and undo its handler for SIGTERM.

    Ray would also log each call that a lost worker made fail, though the executor repeats those.
    """
    handler = signal.getsignal(signal.SIGTERM)
    try:
        with redirect_stdout(sys.stderr), _environment({"RAY_IGNORE_UNHANDLED_ERRORS": "1"}):
            yield
    finally:
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, handler)


@contextmanager
def _environment(changes: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in changes}
    os.environ.update(changes)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value
