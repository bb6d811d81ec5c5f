"""The driver's CPU time in Ray and in boto3, which `benchmarks.thousand` charges its clock.

usage: python -m benchmarks.driver_costs
"""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

from benchmarks import measure
from rayem.api.jobs import cluster
from rayem.jobs.bulk.listing import Input, InputFile
from rayem.jobs.bulk.shard import Part, Shard
from rayem.jobs.bulk.stored import Done
from rayem.jobs.bulk.worker import Choice
from rayem.jobs.executor import Job
from rayem.options import ClusterOptions
from rayem.storage.location import locate
from tests import servers
from tests.simulation.archive import SPELT

CALLS, ACTORS, OBJECTS = 1000, 200, 500


class Answering(Job):
    def answer(self, shard: Shard, choice: Choice) -> Done:
        return Done("0" * 32, schema=SPELT, part=list(shard.part or ()))


def report(what: str, count: int, work: partial) -> None:
    print(f"{measure.once(work) / count * 1e3:.3f} ms for {what}", flush=True)


def in_ray() -> None:
    file = InputFile("s3://archive/in/a.jsonl.gz", "a.jsonl.gz", "a.jsonl.gz", 10**9, "0" * 32)
    part = Part(0, "copy", 0, 1000, 1000, 0, 0, "0" * 32, file.stamp, False)
    calls = [(Shard("000000-000000", "part", [Input(file)], part), Choice())] * CALLS
    with cluster(ClusterOptions(workers="1")) as executor:
        executor.expect(small=False)
        job = executor.share(Answering())
        list(executor.map(job, Answering.answer, calls[:10]))
        report("a call", CALLS, partial(list, executor.map(job, Answering.answer, calls)))
        pool = executor._ray._pool
        pool.allow(1 + ACTORS)  # There is no core for these, so they wait.
        report("asking for a worker", ACTORS, partial(pool.grow, 1 + ACTORS))
        report("ending one", ACTORS, partial(pool.close))


def in_boto3() -> None:
    with servers.bucket_of_its_own(), ThreadPoolExecutor(4) as threads:
        folder = locate("s3://archive/records")
        files = [folder / f"{number:06}.json" for number in range(OBJECTS)]
        list(threads.map(lambda file: file.write(SPELT.encode()), files))
        report("a request", 100, partial(list, (file.read() for file in files[:100])))
        report("a listed key", OBJECTS, partial(list, folder.walk()))


if __name__ == "__main__":
    print(measure.machine(), flush=True)
    in_ray()
    in_boto3()
