"""How files are grouped into shards: by size alone, whatever the number of workers."""

from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any

from rayem.jobs.bulk.listing import Input
from rayem.jobs.bulk.reading import Reader
from rayem.jobs.bulk.shard import Shard

MOST_FILES = 1000  # in a shard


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
