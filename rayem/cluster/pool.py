"""An elastic pool of worker actors, on CPUs and GPUs.

An actor that has no place yet is what makes Ray's autoscaler add a node. The pool works with the
actors that are ready, and never waits for more than one. Answers arrive on a queue, so the
driver's cost for each does not grow with the pool. On a cluster, workers that have had no work for
a while are ended, so that the autoscaler can take their nodes away.
"""

import logging
import math
import time
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import Any

import ray

from rayem.cluster.actor import WorkerActor
from rayem.cluster.capacity import Need, refuse_unseen
from rayem.cluster.demand import Demand
from rayem.core.errors import RayemError

TRAINER_GPU_SHARE = 0.01  # of a card, which its workers leave free
MOST_FAILED_STARTS = 20  # in a row, beyond the size of the pool
CHECK_EVERY = 2.0  # seconds
WAIT_NOTICE, WAIT_LIMIT = 20.0, 1800.0  # seconds without any worker

log = logging.getLogger(__name__)


@dataclass(eq=False)
class Member:
    actor: Any
    gpu: bool
    address: str = ""  # of its node, once it is ready


def gpu_share(workers: int) -> float:
    """The part of a card that lets so many workers on it, and no more. Ray keeps four decimals."""
    return math.floor((1 - TRAINER_GPU_SHARE) / workers * 10_000) / 10_000


class Pool:
    def __init__(
        self,
        cpus: tuple[int, int],
        gpus: tuple[int, int],
        per_gpu: int,
        environment: Mapping[str, str],
    ) -> None:
        self.ready: list[Member] = []
        self.paths: Sequence[str] = ()  # that every worker must see
        self._limits = {False: cpus, True: gpus}
        self._memory = 0  # bytes that Ray reserves for each worker
        self._members: dict[bool, set[Member]] = {False: set(), True: set()}
        self._gpu_share = gpu_share(per_gpu)
        self._environment = environment
        self._actor = ray.remote(WorkerActor)
        self._answers: SimpleQueue[tuple[Member, Any, Future[Any]]] = SimpleQueue()
        self._failed_starts = 0
        self._ever_ready, self._checked = False, time.monotonic()
        self.needs = [
            Need("CPU", cpus[0] or int(not gpus[1]), "--workers"),
            Need("GPU", math.ceil(gpus[0] / per_gpu) or int(not cpus[1]), "--gpu-workers"),
        ]
        self._waited = 0.0  # seconds, since a worker was last ready
        self.wanted = 0  # as last told
        self._demand = Demand()
        self._leaving = 0  # So many at the end of `ready` only finish the calls that they have.

    def resize(self, cpus: tuple[int, int], memory: int) -> None:
        """Set the number of CPU workers and each worker's memory, between two kinds of work."""
        if memory != self._memory or cpus[1] < len(self._members[False]):
            self.close()
        self._limits[False], self._memory = cpus, memory
        for need in self.needs:
            need.memory = memory

    def allow(self, most: int) -> None:
        """Change the most CPU workers to ask for, in the middle of the work."""
        self._limits[False] = self._limits[False][0], most

    def grow(self, wanted: int) -> None:
        """Ask for this many workers, GPUs first, within each kind's limits."""
        self.wanted = wanted
        self._demand.note(wanted)
        for gpu in (True, False):
            least, most = self._limits[gpu]
            while len(self._members[gpu]) < max(least, min(most, wanted)):
                needs = {"num_cpus": 0, "num_gpus": self._gpu_share} if gpu else {"num_cpus": 1}
                actor = self._actor.options(**needs, memory=self._memory or None)
                member = Member(actor.remote(gpu, self._environment), gpu)
                self._members[gpu].add(member)
                self.watch(member, None, member.actor.hello.remote(self.paths))
            wanted -= sum(member.gpu for member in self.ready) if gpu and most else 0

    def shrink(self, on_shards: Collection[Member], on_short_calls: Collection[Member]) -> None:
        """End the workers that no recent work needed, beginning with those that are yet to come."""
        busy = {*on_shards, *on_short_calls}
        if busy:  # The work that asked for the workers is still going on, however slowly.
            self._demand.note(max(len(busy), self.wanted))
        # Those that stay should fill few nodes, since only an empty node is taken away.
        on_node = Counter(member.address for member in self.ready)
        ready = sorted(
            self.ready, key=lambda m: (m not in on_shards, -on_node[m.address], m.address)
        )
        spare: set[Member] = set()
        for gpu, members in self._members.items():
            ranked = [member for member in ready if member in members]
            ranked += members.difference(ready)
            spare.update(ranked[max(self._limits[gpu][0], self._demand.lately()) :])
        for member in spare.difference(busy):
            self.drop(member)
        self.ready.sort(key=spare.__contains__)
        self._leaving = len(spare.intersection(self.ready))

    def at(self, place: float) -> Member:
        """The ready worker at a place from 0 up to 1."""
        return self.ready[int(place * self.places + 1e-9)]

    @property
    def places(self) -> int:
        """How many ready workers take new calls, or 1 if none is ready."""
        return max(len(self.ready) - self._leaving, 1)

    def watch(self, member: Member, tag: Any, reference: Any) -> Future[Any]:
        """Have `answer` return this call's outcome with its tag. A `hello` has the tag None."""
        future: Future[Any] = reference.future()
        future.add_done_callback(lambda done: self._answers.put((member, tag, done)))
        return future

    def answer(self, timeout: float) -> tuple[Member, Any, Future[Any]] | None:
        """The next finished call of a member. A worker that has just become ready has tag None."""
        self._check_needs()
        try:
            member, tag, future = self._answers.get(timeout=timeout)
        except Empty:
            self._count_wait(timeout)
            return None
        if member not in self._members[member.gpu]:
            return None
        return (member, tag, future) if tag is not None or self._welcome(member, future) else None

    def settle(self) -> None:
        """Take in the workers that have become ready, when no call of `watch` is awaited."""
        while not self._answers.empty():
            self.answer(0)

    def recall(self) -> None:
        """After a process has died, each worker counts as ready only when it has answered again."""
        members, self.ready = self.ready, []
        for member in members:
            self.watch(member, None, member.actor.hello.remote(self.paths))

    def drop(self, member: Member) -> None:
        ray.kill(member.actor)
        self._members[member.gpu].discard(member)
        if member in self.ready:
            self.ready.remove(member)

    def close(self) -> None:
        for member in [*self._members[False], *self._members[True]]:
            self.drop(member)
        self._leaving = 0

    def _welcome(self, member: Member, greeting: Future[Any]) -> bool:
        if error := greeting.exception():
            self.drop(member)
            self._failed_starts += 1
            if self._failed_starts > MOST_FAILED_STARTS + sum(m for _, m in self._limits.values()):
                last = str(error).strip().splitlines()[-1]
                raise RayemError(f"Workers fail to start. Is rayem on every node? {last}")
            return False
        device, member.address, unseen = greeting.result()
        refuse_unseen(unseen, "A worker's node")
        if member.gpu and device != "cuda":
            log.warning("A GPU worker's torch finds no CUDA device, so it works on its CPU.")
        self._failed_starts, self._waited, self._ever_ready = 0, 0.0, True
        self.ready.append(member)
        return True

    def _check_needs(self) -> None:
        """A job goes on with too few workers, and says so. One that can get none ends."""
        if not self.needs or time.monotonic() - self._checked < CHECK_EVERY:
            return
        self._checked = time.monotonic()
        for need in self.needs:
            if need.amount and (shortfall := need.shortfall()):
                if not self._ever_ready:
                    raise RayemError(shortfall)
                log.warning("%s Going on with what there is.", shortfall)
                need.amount = 0

    def _count_wait(self, seconds: float) -> None:
        if self.ready:
            return
        if self._waited <= WAIT_NOTICE < self._waited + seconds:
            log.info("Waiting for the cluster to start a worker.")
        self._waited += seconds
        if self._waited > WAIT_LIMIT:
            raise RayemError(f"No worker came in {WAIT_LIMIT / 60:.0f} minutes. See `ray status`.")
