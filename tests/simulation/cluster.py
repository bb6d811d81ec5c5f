"""A simulated Ray under the real executor and pool. Its workers run jobs in simulated time."""

from collections import deque
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from copy import copy
from functools import partial
from types import SimpleNamespace
from unittest.mock import patch

from ray.exceptions import GetTimeoutError, RayActorError

from rayem.cluster.executor import RayExecutor
from rayem.jobs.executor import Worker
from tests.simulation.clock import Queue, Threads

# The driver's CPU seconds in Ray, from `python -m benchmarks.driver_costs`, rounded up.
A_CALL, AN_ACTOR = 0.0017, 0.0011
# Seconds until a new worker answers, until Ray reports a lost one, and until its core is replaced.
START, NOTICE, REPLACEMENT = 5.0, 20.0, 60.0
TIMED = "cluster.executor", "cluster.pool", "cluster.demand", "cluster.silence", "storage.output"


class Cluster:
    def __init__(self, clock, cores, on_a_node=4):
        """Only so many actors get a core. Nodes take them in turn, as Ray's do."""
        self.clock, self.nodes, self.autoscaler = clock, max(cores // on_a_node, 1), True
        self.reported_cores = cores
        self.asked_for, self.lost, self.alive = 0, 0, {}
        self.busy = 0.0  # seconds of the calls that were answered
        self.at_work = None  # the actor whose call is being run
        self.first_request = self.first_call = None  # moments
        self._free, self._pending = cores, deque()

    @contextmanager
    def running(self):
        stand_ins = {f"rayem.{module}.time": self.clock for module in TIMED} | {
            "rayem.cluster.pool.SimpleQueue": partial(Queue, self.clock),
            "rayem.jobs.bulk.background.ThreadPoolExecutor": partial(Threads, self.clock),
            "rayem.cluster.capacity._has_autoscaler": lambda: self.autoscaler,
            "rayem.cluster.capacity._can_grow": lambda: True,
            "rayem.cluster.silence.Silence.explain": lambda *_: None,
            "ray.remote": lambda _: self,
            "ray.put": lambda value: value,
            "ray.get": self._get,
            "ray.kill": self._kill,
            "ray.nodes": self._nodes,
        }
        with ExitStack() as stack:
            for name, value in stand_ins.items():
                stack.enter_context(patch(name, value))
            yield self

    def executor(self, workers=None, timeout=1800):
        return RayExecutor(workers, (0, 0), timeout, embedded=False)

    def options(self, **needs):
        self.needs = needs
        return self

    def remote(self, *arguments):
        self.first_request = self.first_request or self.clock.monotonic()
        self.clock.charge(AN_ACTOR)
        actor = self.alive[self.asked_for] = _Actor(self, self.asked_for)
        self.asked_for += 1
        self._pending.append(actor)
        self._place(0)
        return actor

    def lose(self, actor):
        """Its machine is taken away without a word."""
        if actor.has_core:
            now, actor.has_core = self.clock.monotonic(), False
            self.lost += 1
            self.clock.at(now + NOTICE, actor.fail)
            self.clock.at(now + REPLACEMENT, lambda: self._place(1))

    def _nodes(self):
        cores = self.reported_cores
        return [{"Alive": True, "Resources": {"CPU": cores, "memory": cores * 2e9}}]

    def _place(self, freed):
        self._free += freed
        while self._free and self._pending:
            if (actor := self._pending.popleft()).number in self.alive:
                self._free -= 1
                actor.start()

    def _kill(self, actor):
        self.clock.charge(A_CALL)
        del self.alive[actor.number]
        freed, actor.has_core = actor.has_core, False
        self._place(freed)

    def _get(self, handle, timeout=None):
        if not isinstance(handle, _Reference):
            return copy(handle)
        if not self.clock.wait(handle.done, timeout):
            raise GetTimeoutError
        return handle.result()


class _Reference(Future):
    def future(self):
        return self


class _Actor:
    def __init__(self, cluster, number):
        self.number, self.has_core = number, False
        self._cluster, self._clock, self._worker = cluster, cluster.clock, Worker()
        self._greeting, self._failed, self._free_at = _Reference(), False, 0.0
        self._unanswered = {self._greeting}
        self.hello = SimpleNamespace(remote=lambda paths: self._greeting)
        self.run = SimpleNamespace(remote=self._run)

    def start(self):
        self.has_core, node = True, f"node {self.number % self._cluster.nodes}"
        greet = partial(self._answer, self._greeting, ("cpu", node, []), 0)
        self._clock.at(self._clock.monotonic() + START, greet)

    def fail(self):
        self._failed = True
        while self._unanswered:
            self._unanswered.pop().set_exception(RayActorError())

    def _run(self, *call):
        cluster, clock, reference = self._cluster, self._clock, _Reference()
        clock.charge(A_CALL)
        cluster.at_work, cluster.first_call = self, cluster.first_call or clock.monotonic()
        self._unanswered.add(reference)
        if self._failed:
            self.fail()
        elif self.has_core:
            value, seconds = clock.beside(partial(self._worker.run, *call), in_driver=False)
            self._free_at = max(self._free_at, clock.monotonic()) + seconds
            clock.at(self._free_at, partial(self._answer, reference, value, seconds))
        return reference

    def _answer(self, reference, value, seconds):
        if self.has_core:
            self._cluster.busy += seconds
            self._unanswered.remove(reference)
            reference.set_result(value)
