"""parse, extract and train on a cluster whose network misbehaves.

usage: python -m benchmarks.network ARTICLES.jsonl.gz [JOB...]

A head, three workers and a bucket each have a network namespace, and share no disk. Each job runs
calmly, for the bytes that it sends. Then it runs while the bucket stops for a minute, and a worker
is cut off for another. It must store the same bytes, and say what it is waiting for.
"""

import gzip
import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack
from itertools import islice, product
from pathlib import Path

import rayem
from benchmarks.hosts import Network
from rayem.cluster.session import FRUGAL, PRIVATE
from rayem.storage.location import find, locate
from tests import servers

DELAY, OUTAGE = 0.01, 60  # seconds
INSIDE = "RAYEM_BENCHMARK_UNSHARED"
COPIES = 10  # of the articles' trees, for extract
ARTICLES, HELD_OUT, EPOCHS, BATCH = 20, 4, 5, 4  # for train
JOBS = {
    "parse": ["s3://archive/articles.jsonl.gz", "--format=parquet", "--shard-mb=0.1"],
    "extract": ["s3://archive/trees", "--relations", "--format=parquet"],
    "train": [
        *("s3://archive/few.jsonl", "--teacher=en", "--checkpoint-seconds=5", "--shard-mb=0.02"),
        *(f"--set=epochs={EPOCHS}", f"--set=batch_size={BATCH}", "--set=piece_size=1"),
    ],
}
# Ray ends a node that the head has given up on. As on Kubernetes, it is then started again.
NODE = """cd /tmp; echo {} > ray_bootstrap_config.yaml; echo "$TOKEN" > token
while true; do ray start --block --object-store-memory=400000000 "$@"; done"""


class Cluster:
    def __init__(self, network: Network, store: servers.Store, exits: ExitStack) -> None:
        self.network, self.store, self.workers = network, store, {}
        self.env = PRIVATE | FRUGAL
        self.env |= {
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "1",
            "HOME": "/tmp",
            "TMPDIR": "/tmp",
            "PATH": f"{servers.BIN}{os.pathsep}{os.environ['PATH']}",
            "RAY_AUTH_TOKEN_PATH": "/tmp/token",
            "TOKEN": os.urandom(16).hex(),
        }
        head, self.on_head = network.add_host()
        self.address = f"{head}:6379"
        flags = "--head", "--num-cpus=0", "--include-dashboard=false"
        self._start(exits, head, self.on_head, *flags)
        servers.until(lambda: servers.listening(6379, head))
        for _ in range(3):
            address, prefix = network.add_host()
            flags = f"--address={self.address}", "--num-cpus=1"
            self.workers[address] = self._start(exits, address, prefix, *flags)

    def command(self, name: str, out: str) -> servers.Command:
        flags = "--out", out, "--address", self.address, "--workers=3"
        return servers.Command(name, *JOBS[name], *flags, env=self.env, prefix=self.on_head)

    def has(self, title: str) -> bool:
        """Whether each worker's host runs such a process."""
        return all(servers.running(node, title) for node in self.workers.values())

    def _start(self, exits: ExitStack, address: str, prefix: list[str], *flags: str):
        command = [*prefix, "sh", "-c", NODE, "sh", f"--node-ip-address={address}", *flags]
        node = servers.background(command, os.environ | self.env)
        exits.callback(servers.kill, node)
        return node


def progress(out: str) -> list[str]:
    return [entry.name for below in ("_done", "checkpoints") for entry in find(f"{out}/{below}")]


def stored(out: str) -> dict[str, bytes]:
    names = (entry.name for entry in find(out))
    wanted = (name for name in names if name.startswith(("trees-", "part-", "model/")))
    return {name: locate(f"{out}/{name}").read() for name in wanted}


def calm(name: str, cluster: Cluster) -> dict[str, bytes]:
    out, network = f"s3://archive/{name}-calm", cluster.network
    network.sent.clear()
    with cluster.command(name, out) as job:
        job.finish()
    bucket = sum(size for ends, size in network.sent.items() if network.address in ends)
    nodes = network.sent.total() - bucket
    count, unit = len(progress(out)), "shard"
    if name == "train":
        count, unit = EPOCHS * (ARTICLES - HELD_OUT) // BATCH, "update"
    print(
        f"{name}: for each of {count} {unit}s, {nodes / count / 1e6:.2f} MB between the nodes and "
        f"{bucket / count / 1e6:.2f} MB to and from the bucket",
        flush=True,
    )
    return stored(out)


def disturbed(name: str, cluster: Cluster) -> dict[str, bytes]:
    """The driver is held still while a fault begins, so that none can come too late."""
    out = f"s3://archive/{name}-disturbed"
    with cluster.command(name, out) as job:
        job.until(lambda: progress(out) and cluster.has("ray::WorkerActor"))
        with job.held():
            cluster.store.stop()
        wait_out(job, "The bucket is stopped", "the store does not answer")
        with job.held():
            cluster.store.start()
            cluster.network.cut.add(victim := min(cluster.workers))
        wait_out(job, "A worker is cut off", victim)
        cluster.network.cut.clear()
        job.finish()
    time.sleep(OUTAGE / 2)  # The worker that returns may still write what it had.
    servers.until(lambda: cluster.has("raylet"))
    return stored(out)


def wait_out(job: servers.Command, fault: str, expected: str) -> None:
    before = len(job.log)
    time.sleep(OUTAGE)
    if not (said := [line for line in job.log[before:].splitlines() if expected in line]):
        sys.exit(f"{fault}, and the job does not say so:\n{job.log}")
    print(f"  {fault}: {said[0]}", flush=True)


def main(articles: str, *names: str) -> None:
    with ExitStack() as exits:
        network = Network(DELAY)
        exits.callback(network.close)
        store = exits.enter_context(servers.bucket_of_its_own(network.address))
        with gzip.open(articles) as lines:
            locate("s3://archive/few.jsonl").write(b"".join(islice(lines, ARTICLES)))
        locate("s3://archive/articles.jsonl.gz").write(Path(articles).read_bytes())
        rayem.parse(articles, "s3://archive/parsed", format="parquet", workers=0)
        for copy, (name, data) in product(range(COPIES), stored("s3://archive/parsed").items()):
            locate(f"s3://archive/trees/{copy}-{name}").write(data)
        cluster = Cluster(network, store, exits)
        servers.until(lambda: cluster.has("raylet"))
        for name in names or JOBS:
            expected = calm(name, cluster)
            if not expected or disturbed(name, cluster) != expected:
                sys.exit(f"{name}: the result differs.")
            print(f"  The same {len(expected)} files, byte for byte.", flush=True)


if __name__ == "__main__":
    if os.environ.get(INSIDE):
        main(*sys.argv[1:])
    elif servers.can_unshare() and shutil.which("ip") and os.access("/dev/net/tun", os.W_OK):
        command = ["unshare", "-rmn", sys.executable, "-m", "benchmarks.network", *sys.argv[1:]]
        sys.exit(subprocess.run(command, env=os.environ | {INSIDE: "1"}).returncode)
    else:
        print("Skipped: it needs network namespaces, /dev/net/tun and the program `ip`.")
