"""The Ray actor that is a worker or the trainer."""

import os
from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any

import ray

from rayem.core import retry
from rayem.jobs.executor import Handle, Method, Shared, Worker

ONE_THREAD = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS")


class WorkerActor:
    def __init__(self, gpu: bool, environment: Mapping[str, str]) -> None:
        os.environ.update({**environment, **dict.fromkeys(ONE_THREAD, "1")})
        retry.driver_made_contact.set()
        import_module("rayem.jobs.parse")  # now, while another worker may be cutting the input
        self._worker = Worker("cuda" if gpu and _has_cuda() else "cpu")

    def hello(self, paths: Sequence[str]) -> tuple[str, str, list[str]]:
        """Its device, its node's address, and those of the paths that its node does not have."""
        return self._worker.device, ray.util.get_node_ip_address(), unseen(paths)

    def run(self, job: Shared, method: Method, *arguments: Any) -> Any:
        return self._worker.run(job, method, *arguments)


class TrainerActor(WorkerActor):
    """A class of its own, so that Ray's dashboard and `ps` tell the trainer from the workers."""


def fetch(handles: Handle | list[Handle]) -> Any:
    """This is pickled by its name. `ray.get` itself would be pickled whole, in every call."""
    return ray.get(handles)


def unseen(paths: Sequence[str]) -> list[str]:
    return [path for path in paths if not os.path.exists(path)]


def _has_cuda() -> bool:
    import torch

    return torch.cuda.is_available()
