"""--dedupe and --sample, which no worker can decide from its own shard."""

import heapq
from collections.abc import Callable, Iterable, Iterator
from hashlib import blake2b

import numpy as np

from rayem.core.document import Record
from rayem.core.errors import FailedFile, Rejection
from rayem.inputs.file import Item
from rayem.jobs.bulk.shard import Shard
from rayem.jobs.bulk.stored import Stored
from rayem.options import InputOptions
from rayem.storage.arrays import load_arrays, save_arrays
from rayem.storage.index import Index
from rayem.storage.location import Location
from rayem.storage.output import Output

Shards = Callable[[], Iterable[Shard]]


def save_keys(out: Location, shard: Shard, items: Iterable[Item], seed: int) -> None:
    """Store, for each document, its position, a hash of its text and its rank in a sample."""
    keys = [
        (position, *_keys(item, seed))
        for position, item in enumerate(items)
        if isinstance(item, Record | Rejection) and not isinstance(item, FailedFile)
    ]
    table = np.array(keys, np.int64).reshape(-1, 4)
    save_arrays(out / f"_keys/{shard.name}.safetensors", {"keys": table}, None)


def skips(
    shards: Shards, output: Output, options: InputOptions, stored: Stored
) -> Iterator[tuple[Shard, list[int]]]:
    """Each shard, with the positions to skip in it. Workers have surveyed them all.

    A sample is the documents of lowest rank. The highest rank in it is kept, so that files added
    later are sampled at the same rate, and the earlier sample stands.
    """
    if options.sample and "sample_rank" not in output.manifest:
        ranks = (r for _, kept, _ in _distinct(shards, stored, options) for r in kept.values())
        lowest = heapq.nsmallest(options.sample + 1, ranks)
        output.save(sample_rank=lowest[-2] if len(lowest) > options.sample else None)
    highest = output.manifest.get("sample_rank")
    for shard, kept, repeats in _distinct(shards, stored, options):
        above = [] if highest is None else [k for k, rank in kept.items() if rank > highest]
        yield shard, repeats + above


def _distinct(
    shards: Shards, stored: Stored, options: InputOptions
) -> Iterator[tuple[Shard, dict[int, int], list[int]]]:
    """Each shard, with the ranks of its first copies by position, and the positions of repeats."""

    def load(shard: Shard) -> list[list[int]]:
        file = stored.out / f"_keys/{shard.name}.safetensors"
        return [] if shard.kind == "corpus" else load_arrays(file)[0]["keys"].tolist()

    seen = Index()
    for shard, keys in stored.background.ahead(load, shards()):
        kept, repeats = {}, []
        for position, high, low, rank in keys:
            if options.dedupe and not seen.add(f"{high:x} {low:x}"):
                repeats.append(position)
            else:
                kept[position] = rank
        yield shard, kept, repeats


def _keys(item: Record | Rejection, seed: int) -> tuple[int, int, int]:
    text = [item.title, item.text] if isinstance(item, Record) else [item.source]
    place = [seed, *(path.rpartition("/")[2] for path in (item.source, item.id))]
    digests = [blake2b(ascii(key).encode(), digest_size=16) for key in (text, place + text)]
    high, low, rank, _ = np.frombuffer(b"".join(d.digest() for d in digests), "<i8").tolist()
    return high, low, rank
