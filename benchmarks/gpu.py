"""A GPU against one CPU core and against torch-struct. Needs neither Ray, Stanza nor a treebank.

usage: python -m benchmarks.gpu
"""

import time
from copy import deepcopy
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import torch

from benchmarks import measure, steps
from rayem.core.table import to_batch, to_table
from rayem.decode import kernels
from rayem.formats.tree_table import write_table
from rayem.jobs.parser import tree_table
from rayem.models.parser import Parser
from rayem.storage.corpus import shard_bytes
from tests import synthetic

DOCUMENTS = 1500  # about 200,000 EDUs: a shard of 10 MB of text


def clock() -> float:
    torch.cuda.synchronize()
    return time.perf_counter()


seconds = partial(measure.seconds, clock=clock)


def shard_to_trees(model: Parser, shard: bytes) -> bytes:
    table = pq.ParquetFile(pa.BufferReader(shard)).read(use_threads=False)
    batch = to_batch(table)
    return write_table(tree_table(table, batch, model.parse(batch)), "parquet")


def compare(name: str, edus: int, cpu: float, gpu: float) -> None:
    print(
        f"{name:<40}{edus / cpu:>10,.0f}{edus / gpu:>12,.0f} EDUs/s{cpu / gpu:>7.1f}x", flush=True
    )


def main() -> None:
    torch.set_num_threads(1)
    print(f"{torch.cuda.get_device_name()} against one core of {measure.machine()}")
    sizes = np.random.default_rng(0).integers(50, 220, DOCUMENTS).tolist()
    table = to_table(synthetic.documents(sizes, vocabulary=20_000))
    batch, shard, edus = to_batch(table), shard_bytes(table), sum(sizes)
    for name in ("paper", "guided", "default"):
        models = [steps.untrained(name, batch)[0]]
        models.append(deepcopy(models[0]).cuda())
        times = [seconds(partial(model.spans, batch), 3) for model in models]
        compare(f"{name}: arrays to trees", edus, *times)
        times = [seconds(partial(shard_to_trees, model, shard), 3) for model in models]
        compare(f"{name}: Parquet to Parquet", edus, *times)
        same = (models[0].spans(batch) == models[1].spans(batch)).all(1).mean()
        print(f"{name}: {same:.2%} of the nodes are the same on both")

    for size, documents in ((10, 100), (512, 512)):
        some = batch.take(np.arange(documents))
        times = []
        for device, piece in (("cpu", min(size, 16)), ("cuda", size)):
            model, recipe = steps.untrained("paper", batch, batch_size=size, piece_size=piece)
            times.append(seconds(steps.m_steps(model.to(device), recipe, some), 3))
        compare(f"paper: M-step, batches of {size}", len(some.opens), *times)

    for n, count in ((128, 16), (256, 16), (128, 256), (256, 256)):
        scores = torch.randn(count, n + 1, n + 1, device="cuda")
        ours = steps.as_marks(kernels.best_trees(scores).cpu().numpy())
        same = (steps.torch_struct(scores).detach().cpu().numpy() == ours).all((1, 2)).mean()
        peer, own = (seconds(partial(f, scores)) for f in (steps.torch_struct, kernels.best_trees))
        print(
            f"CKY, {count} charts of {n}: torch-struct {peer * 1e3:.1f} ms, rayem "
            f"{own * 1e3:.2f} ms, {peer / own:.0f}x; {same:.0%} of the trees are the same"
        )


if __name__ == "__main__":
    main()
