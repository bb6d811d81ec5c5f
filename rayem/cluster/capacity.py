"""What a cluster has or could get, so that a job says so instead of waiting for ever."""

import json
import logging
import math
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass

import ray
from ray._private.ray_constants import DEBUG_AUTOSCALING_STATUS
from ray.autoscaler.v2.utils import is_autoscaler_v2
from ray.core.generated.autoscaler_pb2 import GetClusterStatusReply
from ray.experimental.internal_kv import _internal_kv_get, internal_kv_get_gcs_client
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from rayem.cluster.actor import unseen
from rayem.core.errors import RayemError
from rayem.core.text import counted

JOINING = 20.0  # seconds given to the nodes of a cluster without an autoscaler
FIRST_REQUEST = 1000  # workers

log = logging.getLogger(__name__)


@dataclass
class Need:
    """So much of a resource, which the cluster may still have to get."""

    resource: str
    amount: int
    flag: str  # the flag that asked for it
    memory: int = 0  # bytes that a node must have for each unit of the resource
    _hopeless_since: float | None = None

    def shortfall(self, *, fixed: bool = False) -> str | None:
        """Why it can never be met, once that is clear. With `fixed`, no node can join."""
        have = usable(self.resource, self.memory)
        if have >= self.amount or (not fixed and _can_grow()):
            self._hopeless_since = None
            return None
        now = time.monotonic()
        self._hopeless_since = self._hopeless_since or now
        if not fixed and now - self._hopeless_since < JOINING:
            return None
        where = f"this machine has {have}" if fixed else f"the cluster has {have} and cannot grow"
        each = f" with {self.memory / 1e9:.1f} GB of memory each" if self.memory else ""
        return f"{self.flag} needs {counted(self.amount, self.resource)}{each}, but {where}."


def usable(resource: str, memory: int) -> int:
    """The units of a resource on the living nodes, if each unit needs so many bytes beside it."""
    nodes = (node["Resources"] for node in ray.nodes() if node["Alive"])
    return sum(
        int(min(node.get(resource, 0), node.get("memory", 0) / memory if memory else math.inf))
        for node in nodes
    )


def worth_asking_for(memory: int) -> int:
    """The most CPU workers to ask for now, if each needs so many bytes.

    An autoscaler does not tell its limit, and adds nodes only for workers that wait for a place.
    Each of those costs the head some memory, so their number grows with the cluster.
    """
    have = usable("CPU", memory)
    return max(FIRST_REQUEST, 2 * have) if _has_autoscaler() else max(have, 1)


def _can_grow() -> bool:
    """Whether an autoscaler runs, and has not given up on what is being asked for."""
    if not is_autoscaler_v2(fetch_from_server=True):
        return _has_autoscaler()  # The older one gives no verdict.
    reply = GetClusterStatusReply.FromString(internal_kv_get_gcs_client().get_cluster_status())
    plan = reply.autoscaling_state
    coming = plan.pending_instances or plan.pending_instance_requests
    return bool(coming or not plan.infeasible_resource_requests)


def _has_autoscaler() -> bool:
    if is_autoscaler_v2(fetch_from_server=True):
        return True
    # The older one also watches clusters that it cannot change. There it makes up a type for each
    # node from the node's id.
    report = json.loads(_internal_kv_get(DEBUG_AUTOSCALING_STATUS) or "{}")
    kinds = report.get("autoscaler_report", {}).get("active_nodes", ())
    return any(not re.fullmatch("node_[0-9a-f]{56}", kind) for kind in kinds)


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
