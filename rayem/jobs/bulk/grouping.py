"""How files are grouped into shards: by size alone, whatever the number of workers."""

from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any

from rayem.jobs.bulk.listing import Input
from rayem.jobs.bulk.reading import Reader
from rayem.jobs.bulk.shard import Shard
from rayem.jobs.executor import WORKER_MEMORY
from rayem.options import OutputOptions

MOST_FILES = 1000  # in a shard
SMALLEST_DEFAULT, LARGEST_DEFAULT = 500_000, 4_000_000  # bytes of text
MANY_SHARDS = 10_000
MEMORY_A_BYTE = 60  # of a shard's text, while it is parsed


def shard_size(writing: OutputOptions, quick_text: float = 0) -> int:
    """The bytes of text in a shard, for a job that gets quickly through so many bytes of input.

    Small shards keep a few workers busy to the end. A thousand workers would finish them faster
    than the driver can hand them out, so the shards of a large input grow.
    """
    if writing.shard_mb:
        return max(1, round(writing.shard_mb * 1e6))
    size = SMALLEST_DEFAULT
    while quick_text > MANY_SHARDS * size and size < LARGEST_DEFAULT:
        size *= 2
    return size


def worker_memory(writing: OutputOptions, size: int) -> int:
    """The bytes that a worker needs for shards that have grown to this size, or else 0."""
    return WORKER_MEMORY + MEMORY_A_BYTE * size if size > shard_size(writing) else 0


def group(
    inputs: Iterable[Input], reader: Reader[Any], shard_bytes: int, first: int = 0
) -> Iterator[Shard]:
    names = (f"{number:06}" for number in count(first))
    small: list[Input] = []
    load = 0.0

    def gathered() -> Shard:
        return Shard(next(names), "corpus" if small[0].file.corpus else "files", small)

    for item in inputs:
        file, size = item.file, reader.text_bytes(item.file)
        full = load + size > shard_bytes or len(small) == MOST_FILES or file.is_pipe
        if small and (full or file.corpus != small[0].file.corpus):
            yield gathered()
            small, load = [], 0.0
        if reader.is_large(file, shard_bytes):
            yield Shard(next(names), "large", [item])
        else:
            small.append(item)
            load += size
    if small:
        yield gathered()
