"""The executor that runs work on Ray actors: a pool of workers, and one trainer."""

import logging
import os
import time
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import ray
from ray.exceptions import GetTimeoutError, RayError, RayTaskError

from rayem.cluster import capacity
from rayem.cluster.actor import TrainerActor, fetch
from rayem.cluster.pool import TRAINER_GPU_SHARE, Member, Pool
from rayem.cluster.silence import PATIENCE, Silence
from rayem.core.errors import RayemError
from rayem.jobs.executor import (
    WORKER_MEMORY,
    Arguments,
    Executor,
    Handle,
    Job,
    Lazy,
    LostError,
    Method,
    Shared,
    Task,
    Tasks,
)

POLL = 0.25  # seconds
ADAPT_EVERY = 5.0  # seconds between looks at the size of a cluster, and at idle workers
HEAD = "node:__internal_head__"  # a resource that Ray gives the head node alone
# Workers get these from the driver. Credentials never travel: each node has its own.
PASSED_ON = (
    "RAYEM_ENCODERS",
    "HF_ENDPOINT",
    "HF_HUB_OFFLINE",
    "TRANSFORMERS_OFFLINE",  # which the hub's library takes for the one above
    "HF_HUB_DISABLE_XET",
    "HF_HUB_ETAG_TIMEOUT",
    "HF_HUB_DOWNLOAD_TIMEOUT",
    "AWS_ENDPOINT_URL",
    "AWS_ENDPOINT_URL_S3",
    "AWS_REGION",
    "AWS_DEFAULT_REGION",
    "AWS_REQUEST_CHECKSUM_CALCULATION",
    "AWS_RESPONSE_CHECKSUM_VALIDATION",
)
LONGEST_TIMEOUT = 1e8  # seconds, or three years. Ray cannot wait for an infinite time

log = logging.getLogger(__name__)


@dataclass(eq=False)
class _Call:
    task: Task
    lost: int = 0  # workers
    deadline: float = 0.0
    outcome: Future[Any] = field(default_factory=Future)

    @property
    def overdue(self) -> bool:
        """An answer that came while the driver was busy with another one is in time."""
        return self.deadline < time.monotonic() and not self.outcome.done()


class RayExecutor(Executor):
    def __init__(
        self,
        cpus: tuple[int, int] | None,
        gpus: tuple[int, int],
        timeout: float,
        *,
        embedded: bool,
        per_gpu: int = 1,
    ) -> None:
        """`cpus` and `gpus` are the least and the most workers. None sets no limit of its own."""
        self._cpus, self._gpus, self._memory = cpus, gpus, 0
        self.most_workers = (cpus[1] if cpus else 1) + gpus[1]
        self.trainer_among_workers = embedded and not gpus[1]
        self._timeout, self._embedded = min(timeout, LONGEST_TIMEOUT), embedded
        # An embedded Ray's daemons have a scratch home. Workers need the user's keys and caches.
        names = (*PASSED_ON, "HOME") if embedded else PASSED_ON
        self._environment = {name: os.environ[name] for name in names if name in os.environ}
        self._pool = Pool(cpus or (1, 1), gpus, per_gpu, self._environment)
        if embedded:
            _require(*self._pool.needs, fixed=True)
            self._pool.needs = []
        self._trainer_actor: Any = None
        self._trainer_device = "cpu"
        # The calls since the last one that `get` waited for. None stands for the trainer.
        self._under_way: dict[Handle, Member | None] = {}
        self._adapted = time.monotonic()

    def expect(self, *, small: bool, paths: Sequence[str] = (), memory: int = 0) -> None:
        self._memory = memory
        self._size_pool()
        if not self._embedded:
            self._pool.paths = [path for path in paths if not path.startswith("s3://")]
            if self._pool.paths:
                capacity.check_visible(self._pool.paths)
        self._pool.grow(0)

    def planned_workers(self, memory: int = 0) -> int:
        """Nodes that an autoscaler may never get are not counted on."""
        return max(capacity.usable("CPU", memory), 1)

    def share(self, job: Job) -> Shared:
        return Shared(partial(fetch, ray.put(job)))

    def put(self, value: Any) -> Handle:
        return ray.put(value)

    def lazy(self, *handles: Handle) -> Lazy:
        return partial(fetch, list(handles))

    def serve(self, job: Shared, tasks: Tasks) -> Iterator[tuple[Task, Any]]:
        pool = self._pool
        again: deque[_Call] = deque()
        running: dict[Member, _Call] = {}  # oldest first
        idle, silence = list(pool.ready), Silence()
        while wanted := tasks.waiting(self.most_workers) + len(again) + len(running):
            pool.grow(wanted)
            while idle and (call := again.popleft() if again else _next(tasks, idle[-1])):
                member, (method, arguments, _) = idle.pop(), call.task
                call.deadline, running[member] = time.monotonic() + self._timeout, call
                started = member.actor.run.remote(job, method, *arguments)
                call.outcome = pool.watch(member, call, started)
            if self._adapt(running):
                idle = list(filter(set(pool.ready).__contains__, idle))

            failure: LostError | None
            # This check comes first, since in a busy pool there is always an answer to read.
            if running and next(iter(running.values())).overdue:
                member, failure = next(iter(running)), self._stalled("a worker")
            elif answer := pool.answer(POLL):
                member, tag, future = answer
                silence.end()
                if tag is None:
                    idle.append(member)
                if tag is None or running.get(member) is not tag:  # or of an abandoned map
                    continue
                failure = _failure(future.exception())
                if failure is None:
                    idle.append(member)
                    yield running.pop(member).task, future.result()
                    continue
            else:
                silence.explain(member.address for member in running)
                continue
            pool.drop(member)
            tasks.lose(member)
            call = running.pop(member)
            call.lost += 1
            if call.lost < call.task.attempts:
                log.warning("Doing a shard of the node %s again: %s.", member.address, failure)
                again.append(call)
            else:
                yield call.task, failure

    def submit(self, job: Shared, method: Method, arguments: Arguments, place: float = 0) -> Handle:
        while not self._pool.ready:
            self._pool.grow(max(self._pool.wanted, 1))
            self._pool.answer(POLL)
        member = self._pool.at(place)
        handle = member.actor.run.remote(job, method, *arguments)
        self._under_way[handle] = member
        return handle

    def reserve(self, workers: int) -> int:
        self._pool.settle()
        self._pool.grow(workers)
        return self._pool.places

    def place_trainer(self, device: str, memory: int = 0) -> None:
        if memory and self._embedded:
            self._size_pool(taken=memory)
        if device != self._trainer_device:
            self._drop_trainer()
        self._trainer_device = device
        started = self._start_trainer().hello.remote(())
        if device == "cuda":
            need = capacity.Need("GPU", 1, "--trainer-device cuda")
            while not ray.wait([started], timeout=1)[0]:
                _require(need, fixed=self._embedded)

    def tell_trainer(self, job: Shared, method: Method, *arguments: Any) -> Handle:
        handle = self._start_trainer().run.remote(job, method, *arguments)
        self._under_way[handle] = None
        return handle

    def get(self, handle: Handle) -> Any:
        try:
            value = self._awaited(handle)
        except GetTimeoutError:
            failure = self._end_the_stalled()
        except RayError as error:
            failure = _failure(error) or LostError()
        else:
            while handle in self._under_way:
                del self._under_way[next(iter(self._under_way))]
            return value
        self._under_way.clear()
        self._check_trainer()
        self._pool.recall()
        raise failure

    def close(self) -> None:
        self._pool.close()
        self._drop_trainer()

    def _awaited(self, handle: Handle) -> Any:
        deadline, silence = time.monotonic() + self._timeout, Silence()
        while deadline - time.monotonic() > PATIENCE:
            self._adapt()
            with suppress(GetTimeoutError):
                return ray.get(handle, timeout=PATIENCE)
            silence.explain(member.address for member in self._under_way.values() if member)
        return ray.get(handle, timeout=max(deadline - time.monotonic(), 0))

    def _adapt(self, on_shards: Collection[Member] = ()) -> bool:
        """Now and then, follow a cluster's size and give idle workers back. Says whether it did."""
        if self._embedded or time.monotonic() - self._adapted < ADAPT_EVERY:
            return False
        if self._cpus is None:
            self.most_workers = capacity.worth_asking_for(self._memory)
            self._pool.allow(self.most_workers)
        self._pool.shrink(on_shards, set(filter(None, self._under_way.values())))
        self._adapted = time.monotonic()
        return True

    def _size_pool(self, taken: int = 0) -> None:
        """Fit the pool to the memory that a worker needs, when `taken` bytes are in other use."""
        memory, each = self._memory, self._memory or WORKER_MEMORY
        if self._embedded:
            free = int(ray.cluster_resources()["memory"])
            fitting = min(capacity.usable("CPU", each), (free - taken) // each)
        else:
            fitting = capacity.worth_asking_for(memory)
        least, most = self._cpus or (1, max(fitting, 1))
        if self._embedded and memory:
            most = max(least, min(most, fitting))
            workers = most + self._gpus[1]
            if workers * memory + taken > free:
                need, have = (workers * memory + taken) / 1e9, free / 1e9
                log.warning("The job needs %.1f GB of memory, and %.1f GB are free.", need, have)
            # No node can join, so Ray would wait for ever for more memory than there is.
            memory = min(memory, free // workers)
        self._pool.resize((least, most), memory)
        self.most_workers = most + self._gpus[1]

    def _start_trainer(self) -> Any:
        """It reserves no CPU, so two workers and a trainer fit two cores."""
        if self._trainer_actor is None:
            gpu = self._trainer_device == "cuda"
            needs = {"num_gpus": TRAINER_GPU_SHARE} if gpu else {"resources": {HEAD: 0.001}}
            actor = ray.remote(num_cpus=0, **needs)(TrainerActor)
            self._trainer_actor = actor.remote(gpu, self._environment)
        return self._trainer_actor

    def _check_trainer(self) -> None:
        """Calls run in order, so those sent ahead have all failed or ended when it answers."""
        if self._trainer_actor is not None:
            try:
                ray.get(self._trainer_actor.hello.remote(()), timeout=self._timeout)
            except RayError:
                self._drop_trainer()

    def _drop_trainer(self) -> None:
        if self._trainer_actor is not None:
            ray.kill(self._trainer_actor)
            self._trainer_actor = None

    def _end_the_stalled(self) -> LostError:
        """Later calls wait for earlier ones, so the first that is unfinished is to blame."""
        unfinished = (
            member
            for handle, member in self._under_way.items()
            if not ray.wait([handle], timeout=0, fetch_local=False)[0]
        )
        if member := next(unfinished, None):
            self._pool.drop(member)
            return self._stalled("a worker")
        self._drop_trainer()
        return self._stalled("the trainer")

    def _stalled(self, who: str) -> LostError:
        return LostError(f"{who} was silent for {self._timeout:g} s (--task-timeout)")


def _next(tasks: Tasks, member: Member) -> _Call | None:
    return _Call(task) if (task := tasks.take(member)) else None


def _require(*needs: capacity.Need, fixed: bool) -> None:
    for need in needs:
        if shortfall := need.shortfall(fixed=fixed):
            raise RayemError(shortfall)


def _failure(error: BaseException | None) -> LostError | None:
    """A `LostError` if a process died or its results are gone. The work's own error is raised."""
    while isinstance(error, RayTaskError):
        remote, error = error, error.cause
        error.add_note(str(remote))  # the traceback in the worker
    if error is None or isinstance(error, LostError):
        return error
    if isinstance(error, RayError):
        return LostError(f"a process was lost ({type(error).__name__})")
    raise error
