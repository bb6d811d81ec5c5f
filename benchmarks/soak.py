"""Fifty seeded kills of workers, trainers, nodes and whole jobs, on a Ray cluster and a bucket.

usage: python -m benchmarks.soak [SEED]

Jobs are begun until all the kills are spent, and each must end with the result of a job that
nothing disturbed. The seed fixes the order of the kills and the pauses between them.
"""

import gzip
import os
import random
import signal
import sys
import time
from collections import Counter
from contextlib import suppress
from itertools import count

import psutil

from rayem.storage.location import locate
from tests import synthetic
from tests.cases import Case
from tests.servers import Cluster, Command, actors, bucket_of_its_own

KILLS = {"train": 25, "parse": 25}
VICTIMS = {"train": ("worker", "trainer", "node", "job"), "parse": ("worker", "node", "job")}


def strike(victim: str, job: Command, cluster: Cluster, rng: random.Random) -> bool:
    """False if there is no such victim just now."""
    if victim == "job":
        os.killpg(job.process.pid, signal.SIGKILL)
        job.process.wait()
        return True
    hosts = [cluster.head] if victim == "trainer" else cluster.nodes
    kind = "Trainer" if victim == "trainer" else "Worker"
    if not (found := [(host, actor) for host in hosts for actor in actors(host, kind)]):
        return False
    host, actor = rng.choice(found)
    if victim == "node":
        cluster.remove_node(host)
        cluster.add_node()
    else:
        with suppress(psutil.Error):
            actor.kill()
    return True


def harass(case: Case, out: str, victims: list[str], cluster: Cluster, rng: random.Random) -> None:
    """Run the job to its end. Each kill waits for progress since the last, and then a moment."""
    while True:
        pool = "--address", cluster.address, f"--workers=1:{rng.randint(1, 2)}"
        with case.command(out, *pool, env=cluster.env) as job:
            seen = case.progress(out)
            while victims and job.process.poll() is None:
                if case.progress(out) == seen:
                    time.sleep(0.05)
                    continue
                time.sleep(rng.uniform(0, 0.5))
                working = job.process.poll() is None and not case.finished(out)
                if working and strike(victims[-1], job, cluster, rng):
                    victims.pop()
                    seen = case.progress(out)
            if job.process.poll() != -signal.SIGKILL:
                job.finish()
                return


def soak(name: str, cluster: Cluster, rng: random.Random) -> None:
    if name == "parse":  # a stream, which a worker keeps open from one round of work to the next
        documents = (synthetic.conllu(synthetic.document(3, seed)) for seed in range(300, 500))
        packed = gzip.compress("".join(documents).encode())
        locate(f"s3://archive/{name}/in/d150-more.conllu.gz").write(packed)
    case = Case(name, f"s3://archive/{name}")
    victims = rng.choices(VICTIMS[name], k=KILLS[name])
    kinds, started = Counter(victims), time.monotonic()
    for number in count(1):
        out = f"{case.folder}/{number}"
        harass(case, out, victims, cluster, rng)
        if case.result(out) != case.expected:
            sys.exit(f"{name}: the result of job {number} differs.")
        if not victims:
            break
    print(
        f"{name}: {number} jobs gave the undisturbed result through {kinds.total()} kills "
        f"{dict(kinds)}, in {time.monotonic() - started:.0f} s",
        flush=True,
    )


def main(seed: str = "0") -> None:
    with bucket_of_its_own() as store, Cluster(store.env) as cluster:
        cluster.add_node()
        cluster.add_node()
        for name in KILLS:
            soak(name, cluster, random.Random(f"{seed} {name}"))


if __name__ == "__main__":
    main(*sys.argv[1:])
