"""An executor that starts Ray only when there is work that is worth it."""

import sys
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

from rayem.cluster import machine, session
from rayem.core.errors import UsageError
from rayem.jobs.executor import WORKER_MEMORY, Executor
from rayem.options.running import ClusterOptions, bounds

IDLE_WORKER_MEMORY = 150_000_000  # bytes


class OnDemand:
    """Stands for the in-process executor or for Ray's, as `expect` last decided."""

    def __init__(self, options: ClusterOptions) -> None:
        self._options = options
        self._current = self._here = Executor()
        self._ray: Executor | None = None
        self._exits = ExitStack()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._current, name)

    def expect(self, *, small: bool, paths: Sequence[str] = (), memory: int = 0) -> None:
        options = self._options
        no_gpus = not bounds(options.gpu_workers)[1]
        unasked = options.workers is None and options.address is None
        none = options.workers is not None and not bounds(options.workers)[1]
        if no_gpus and (none or (small and unasked)):
            self._current = self._here
        else:
            self._current = self._ray = self._ray or self._start()
        self._current.expect(small=small, paths=paths, memory=memory)

    def planned_workers(self, memory: int = 0) -> int:
        """How many workers a job would get at most. Nothing is started to find out."""
        on_gpus = bounds(self._options.gpu_workers)[1]
        if self._options.workers is not None:
            return max(on_gpus + bounds(self._options.workers)[1], 1)
        if self._ray and self._options.address and not on_gpus:
            return self._ray.planned_workers(memory)
        cores, free = machine.for_workers()
        return on_gpus or max(min(cores, free // (memory or WORKER_MEMORY)), 1)

    def close(self) -> None:
        self._exits.close()

    def _start(self) -> Executor:
        options, gpus = self._options, bounds(self._options.gpu_workers)
        cpus = bounds(options.workers or "0") if options.workers or gpus[1] else None
        # A program that has started Ray itself gets its own cluster used, and left running.
        running = "ray" in sys.modules and sys.modules["ray"].is_initialized()
        embedded = not running and options.address is None
        if embedded:
            cores, free = machine.for_workers()
            least, most = cpus or (1, cores)
            if least > (room := max(free // IDLE_WORKER_MEMORY, 1)):
                raise UsageError(
                    f"--workers {options.workers}: this machine has {cores} cores, and memory "
                    f"for at most {room} workers. Ask for fewer, or name a cluster's --address."
                )
            most = max(least, min(most, cores))
            cpus = cpus and (least, most)
            self._exits.enter_context(session.embedded(most))
        elif options.address and not running:
            self._exits.enter_context(session.connected(options.address))
        from rayem.cluster.executor import RayExecutor

        executor = RayExecutor(
            cpus, gpus, options.task_timeout, embedded=embedded, per_gpu=options.workers_per_gpu
        )
        self._exits.callback(executor.close)
        return executor
