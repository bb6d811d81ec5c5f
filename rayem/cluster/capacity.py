"""What a cluster has or could get, so that a job says so instead of waiting for ever."""

import logging
import time
from collections.abc import Sequence

import ray
from ray._private.state import state
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from rayem.cluster.actor import unseen
from rayem.core.errors import RayemError

JOINING = 20.0  # seconds given to the nodes of a cluster without an autoscaler

log = logging.getLogger(__name__)


def require(resource: str, amount: int, flag: str, *, fixed: bool) -> None:
    """`fixed` says that no node can join, as in an embedded Ray."""
    deadline = time.monotonic() + (0 if fixed else JOINING)
    while (have := int(ray.cluster_resources().get(resource, 0))) < amount:
        scalable = state.get_max_resources_from_cluster_config()
        if scalable is not None and (have := have + scalable.get(resource, 0)) >= amount:
            return
        if scalable is not None or time.monotonic() > deadline:
            where = "this machine has" if fixed else "the cluster can have at most"
            raise RayemError(f"{flag} needs {amount} {resource}s, and {where} {have}.")
        time.sleep(0.5)


def check_visible(paths: Sequence[str]) -> None:
    """Ask every node that could get a worker. One that joins later is asked by its first."""
    probe = ray.remote(num_cpus=0, max_retries=0)(unseen)
    asked = {
        node["NodeManagerHostname"] + " " + node["NodeID"][:8]: probe.options(
            scheduling_strategy=NodeAffinitySchedulingStrategy(node["NodeID"], soft=False)
        ).remote(paths)
        for node in ray.nodes()
        if node["Alive"] and {"CPU", "GPU"} & node["Resources"].keys()
    }
    ray.wait(list(asked.values()), num_returns=len(asked), timeout=JOINING)
    for node, answer in asked.items():
        try:
            refuse_unseen(ray.get(answer, timeout=0), f"Node {node}")
        except ray.exceptions.RayError:
            log.debug("Node %s is gone or slow, which is no reason to stop.", node)


def refuse_unseen(paths: Sequence[str], who: str) -> None:
    if paths:
        raise RayemError(f"{who} cannot see {paths[0]}. Use s3:// or a disk that all nodes share.")
