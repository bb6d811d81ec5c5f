"""Jobs with no --workers under Ray's real autoscaler, which starts with no worker's node.

Each job must get all the nodes, outlive the loss of one, store the bytes of an undisturbed job, and
leave no node behind. The nodes are groups of processes on this machine.

usage: python -m benchmarks.autoscaler [parse] [extract] [train]
"""

import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from rayem.storage.location import find, locate
from tests import servers, tiny_jobs
from tests.cases import TRAINING

NODES = 2  # the most that the autoscaler may add


def commands(folder: Path) -> dict[str, list[str | Path]]:
    documents = tiny_jobs.write_documents(folder / "documents", 300)
    small = "--shard-mb=0.01"
    servers.rayem(
        "prepare", documents, "--out", folder / "corpus", "--workers=0", "--shard-mb=0.03"
    )
    return {
        "parse": [documents, small, "--lang=en"],
        "extract": [folder / "parse-calm", "--relations", small],
        "train": [
            *(folder / "corpus", "--recipe=paper", "--checkpoint-seconds=0.3"),
            *tiny_jobs.flags(TRAINING | {"epochs": 4}),
        ],
    }


def progress(out: Path) -> list[str]:
    return [entry.name for below in ("_done", "checkpoints") for entry in find(f"{out}/{below}")]


def stored(out: Path) -> dict[str, bytes]:
    names = (entry.name for entry in find(str(out)))
    wanted = (name for name in names if name.startswith(("trees-", "part-", "model/")))
    return {name: locate(out / name).read() for name in wanted}


def disturb(job: servers.Command, cluster: servers.Cluster, out: Path) -> None:
    """The driver is held still whenever it could otherwise finish too early."""
    started = time.monotonic()
    job.until(lambda: progress(out))
    with job.held():
        servers.until(lambda: len(servers.actors(cluster.head, "Worker")) == NODES)
        print(f"  {NODES} nodes have workers after {time.monotonic() - started:.0f} s.", flush=True)
        before = progress(out)
    job.until(lambda: len(set(progress(out)) - set(before)) > 2)
    with job.held():
        if (out / "_SUCCESS").exists():
            sys.exit("The job ended before a node could be taken away.")
        raylet = servers.actors(cluster.head, "Worker")[0].parent()
        for process in servers.family(raylet):
            with suppress(psutil.Error):
                process.kill()
    said = [line for line in job.finish().splitlines() if "lost" in line]
    print(f"  One node was killed: {said[0] if said else 'it had no work just then.'}", flush=True)


def main(*names: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        jobs = commands(folder)
        for name in dict.fromkeys(["parse", *(names or jobs)]):  # extract reads what parse wrote
            servers.rayem(name, *jobs[name], "--out", folder / f"{name}-calm", "--workers=0")
        with servers.autoscaled(folder) as cluster:
            for name in names or jobs:
                print(f"{name}, from {cluster.added_nodes()} nodes", flush=True)
                out, expected = folder / name, stored(folder / f"{name}-calm")
                arguments = *jobs[name], "--out", out, "--address", cluster.address
                with servers.Command(name, *arguments, env=cluster.env) as job:
                    disturb(job, cluster, out)
                ended = time.monotonic()
                if not expected or stored(out) != expected:
                    sys.exit(f"{name}: the result differs.")
                servers.until(lambda: not cluster.added_nodes())
                print(
                    f"  The same {len(expected)} files, byte for byte. "
                    f"No node is left {time.monotonic() - ended:.0f} s after the end.",
                    flush=True,
                )


if __name__ == "__main__":
    main(*sys.argv[1:])
