"""An executor that starts Ray only when there is work that is worth it."""

import os
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

import psutil

from rayem.cluster import session
from rayem.core.errors import UsageError
from rayem.core.run_options import ClusterOptions, bounds
from rayem.jobs.executor import Executor

IDLE_WORKER_BYTES = 150_000_000


class OnDemand:
    """Stands for the in-process executor or for Ray's, as `expect` last decided."""

    def __init__(self, options: ClusterOptions) -> None:
        self._options = options
        self._current = self._here = Executor()
        self._ray: Executor | None = None
        self._exits = ExitStack()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._current, name)

    def expect(self, *, small: bool, paths: Sequence[str] = ()) -> None:
        options = self._options
        no_gpus = not bounds(options.gpu_workers)[1]
        unasked = options.workers is None and options.address is None
        none = options.workers is not None and not bounds(options.workers)[1]
        if no_gpus and (none or (small and unasked)):
            self._current = self._here
        else:
            self._current = self._ray = self._ray or self._start()
        self._current.expect(small=small, paths=paths)

    def close(self) -> None:
        self._exits.close()

    def _start(self) -> Executor:
        options, gpus = self._options, bounds(self._options.gpu_workers)
        cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
        # A program that has started Ray itself gets its own cluster used, and left running.
        running = "ray" in sys.modules and sys.modules["ray"].is_initialized()
        embedded = not running and options.address is None
        if not running:
            asked = bounds(options.workers or str(0 if gpus[1] else cores))
            cpus = max(asked[0], min(asked[1], cores))
            if embedded and cpus > (room := psutil.virtual_memory().total // IDLE_WORKER_BYTES):
                raise UsageError(
                    f"--workers {options.workers}: this machine has {cores} cores, and memory "
                    f"for at most {room} workers. Ask for fewer, or name a cluster's --address."
                )
            self._exits.enter_context(
                session.connected(options.address) if options.address else session.embedded(cpus)
            )
        import ray

        from rayem.cluster.executor import RayExecutor

        present = int(ray.cluster_resources().get("CPU", 0))
        least, most = bounds(options.workers or ("0" if gpus[1] else f"1:{max(present, 1)}"))
        most = min(most, present) if embedded else most
        executor = RayExecutor(
            (least, most),
            gpus,
            options.task_timeout,
            embedded=embedded,
            per_gpu=options.workers_per_gpu,
        )
        self._exits.callback(executor.close)
        return executor
