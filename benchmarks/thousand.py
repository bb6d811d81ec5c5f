"""The real driver, pool and store code with a thousand simulated workers and a simulated bucket.

usage: python -m benchmarks.thousand [small|large] [--shards N] [--shard-mb MB] [--lost-shards P]

The clock advances by the driver's own CPU time, by the measured costs of Ray and boto3, and by the
waits that `tests/simulation` assumes. So the figures do not depend on what else the machine does.
"""

import argparse
import gc
import logging
import time

from benchmarks import measure
from rayem.jobs.bulk.grouping import shard_size
from rayem.options import OutputOptions
from tests.simulation.archive import PARSING, Archive
from tests.simulation.clock import Clock
from tests.simulation.cluster import Cluster

SHARDS_A_FILE = {"small": 1, "large": 200}
LOST_WORKERS = 0.05


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("files", nargs="?", choices=SHARDS_A_FILE, default="large")
    parser.add_argument("--shards", type=int, default=100_000)
    parser.add_argument("--workers", type=int, default=1000)
    parser.add_argument("--shard-mb", type=float, help="by default that of a very large input")
    parser.add_argument("--lost-shards", type=float, default=0, help="a share, beside the workers")
    given = parser.parse_args()
    logging.getLogger("rayem").setLevel(logging.ERROR)
    gc.set_threshold(10_000)  # as the command does
    print(measure.machine(), flush=True)

    size = shard_size(OutputOptions(shard_mb=given.shard_mb), float("inf"))
    archive = Archive(clock := Clock(time.thread_time), size, lost_shards=given.lost_shards)
    each = SHARDS_A_FILE[given.files]
    archive.add(given.shards // each, each)
    by_default = shard_size(OutputOptions(), given.shards * size) == size
    options = {} if by_default else {"shard_mb": size / 1e6}

    def lose_workers(cluster: Cluster) -> None:
        def lose() -> None:
            if working := [actor for actor in cluster.alive.values() if actor.has_core]:
                cluster.lose(archive.random.choice(working))

        seconds = given.shards * size / PARSING / given.workers
        for _ in range(round(LOST_WORKERS * given.workers)):
            clock.at(began + archive.random.uniform(0.1, 1) * seconds, lose)

    began, computed = clock.monotonic(), clock.computed
    _, cluster = archive.parse(given.workers, lose_workers, **options)
    paid_for = clock.monotonic() - cluster.first_request
    print(
        f"{len(archive.worked):,} shards of {size / 1e6:g} MB from {archive.files:,} files, "
        f"on {given.workers:,} workers, of which {cluster.lost:,} were lost.\n"
        f"Planning took {cluster.first_request - began:.0f} s. In the {paid_for:,.0f} s from "
        f"then to the end, the workers were {cluster.busy / given.workers / paid_for:.1%} busy.\n"
        f"The driver computed {(clock.computed - computed) / given.shards * 1e3:.2f} ms a shard.",
        flush=True,
    )

    archive.add(1, 1)
    archive.bucket.requests.clear()
    began = clock.monotonic()
    _, cluster = archive.parse(given.workers, **options)
    print(
        f"With one more file, the same command set a worker to work after "
        f"{cluster.first_call - began:.0f} s. Its requests: {dict(archive.bucket.requests)}.\n"
        f"The process, simulation included, peaked at {measure.peak_megabytes():.0f} MB."
    )


if __name__ == "__main__":
    main()
