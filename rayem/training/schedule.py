"""Which documents an epoch takes, and in what batches. The cluster has no say in it."""

from bisect import bisect
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from rayem.core.balance import deal
from rayem.core.batch import Ints
from rayem.training.settings import LoopSettings

# Keep the streams of random numbers apart.
_SHARDS, _ROWS, _WINDOW, GRADIENT = range(1, 5)
DEALT_TOGETHER = 4  # pieces
# For a recipe that gives no sizes. A batch doubles at each of these numbers of documents.
SMALLEST_BATCH, DOUBLINGS = 4, (1_000, 10_000, 100_000, 1_000_000)
LARGEST_PIECE = 4


class Slice(NamedTuple):
    """The documents from `first` to `end` in a shard's seeded order for one lap of the corpus."""

    shard: int
    lap: int
    first: int
    end: int

    @property
    def name(self) -> str:
        return f"{self.shard:06}-{self.first:06}.safetensors"

    def rows(self, documents: int, seed: int) -> Ints:
        order = np.random.default_rng([seed, _ROWS, self.lap, self.shard]).permutation(documents)
        return np.sort(order[self.first : self.end])


Piece = list[tuple[Slice, list[int]]]  # documents, by their places in slices


def slices(sizes: Sequence[int], epoch: int, settings: LoopSettings) -> list[Slice]:
    """The next `epoch_size` documents of an endless series of laps. Epochs count from 1."""
    total = sum(sizes)
    size = min(settings.epoch_size or total, total)
    first, end = (epoch - 1) * size, epoch * size
    chosen = []
    for lap in range(first // total, (end - 1) // total + 1):
        at = lap * total
        order = np.random.default_rng([settings.seed, _SHARDS, lap]).permutation(len(sizes))
        for shard in order.tolist():
            low, high = max(first - at, 0), min(end - at, sizes[shard])
            if low < high:
                chosen.append(Slice(shard, lap, low, high))
            at += sizes[shard]
    return chosen


def batch_and_piece_size(documents: int, settings: LoopSettings) -> tuple[int, int]:
    """A larger batch keeps more workers busy, but a small corpus needs many updates."""
    batch = settings.batch_size or SMALLEST_BATCH * 2 ** bisect(DOUBLINGS, documents)
    return batch, settings.piece_size or min(-(-batch // 2), LARGEST_PIECE)


def _documents(parts: Sequence[Slice]) -> int:
    return sum(part.end - part.first for part in parts)


def _windows(
    parts: Sequence[Slice], settings: LoopSettings, size: int
) -> Iterator[tuple[Sequence[Slice], int]]:
    """The slices that are shuffled together, and how many batches of this size they make."""
    for k in range(0, len(parts), settings.shuffle_shards):
        window = parts[k : k + settings.shuffle_shards]
        yield window, -(-_documents(window) // size)


def count_batches(parts: Sequence[Slice], settings: LoopSettings) -> int:
    size, _ = batch_and_piece_size(_documents(parts), settings)
    return sum(count for _, count in _windows(parts, settings, size))


def batches(
    parts: Sequence[Slice],
    lengths: Callable[[Slice], Ints],
    epoch: int,
    settings: LoopSettings,
    skip: int,
) -> Iterator[list[Piece]]:
    """The epoch's batches after the first `skip`, each cut into pieces of about equal cost."""
    size, piece_size = batch_and_piece_size(_documents(parts), settings)
    for number, (window, count) in enumerate(_windows(parts, settings, size)):
        if skip < count:
            costs = [lengths(part) for part in window]
            cost = np.concatenate(costs)
            owner = np.repeat(np.arange(len(window)), [len(each) for each in costs])
            row = np.concatenate([np.arange(len(each)) for each in costs])
            rng = np.random.default_rng([settings.seed, _WINDOW, epoch, number])
            order = rng.permutation(len(cost))
            for k in range(skip, count):
                batch = np.sort(order[k * size : (k + 1) * size])
                yield [
                    _piece(window, owner[members], row[members])
                    for members in _cut(batch, cost, piece_size)
                ]
        skip = max(skip - count, 0)


def _cut(batch: Ints, cost: Ints, size: int) -> Iterator[Ints]:
    """Only neighbours are dealt together, so each piece of a large batch needs few shards."""
    for k in range(0, len(batch), DEALT_TOGETHER * size):
        members = batch[k : k + DEALT_TOGETHER * size]
        pieces = -(-len(members) // size)
        dealt, _ = deal(cost[members], pieces)
        yield from (members[dealt == piece] for piece in range(pieces))


def _piece(window: Sequence[Slice], owners: Ints, rows: Ints) -> Piece:
    pairs = groupby(zip(owners.tolist(), rows.tolist(), strict=True), key=lambda pair: pair[0])
    return [(window[owner], [row for _, row in group]) for owner, group in pairs]
