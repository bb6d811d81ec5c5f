"""Copies of many shards' records in one file, so that a resumed job need not ask for each.

A bundle only saves time. A copy counts while its record is there and has the stamp that the copy
names, so a bundle may be outdated, damaged or gone.
"""

import json
from collections.abc import Iterator
from hashlib import sha256
from typing import Any

import pyarrow as pa

from rayem.jobs.bulk.stored import Stored

PREFIX = "_done/_bundle-"
MOST_RECORDS, MOST_BYTES = 1000, 8 << 20  # in a bundle
READ_AHEAD = 4  # bundles


class Bundles:
    def __init__(self, stored: Stored) -> None:
        self._stored = stored
        self._lines: list[str] = []
        self._bytes = 0

    def __iter__(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """The name and the record of each shard whose copy counts."""
        stored = self._stored
        for _, data in stored.background.ahead(self._read, stored.names(PREFIX), READ_AHEAD):
            for shard, stamp, record in map(json.loads, data.splitlines()):
                if stored.record_stamp(shard) == stamp:
                    yield shard, record

    def add(self, shard: str, stamp: str, record: dict[str, Any]) -> None:
        """The last records stay outside any bundle, and so a small output has none."""
        self._lines.append(json.dumps([shard, stamp, record]))
        self._bytes += len(self._lines[-1])
        if len(self._lines) == MOST_RECORDS or self._bytes > MOST_BYTES:
            self._stored.background.start(self._write, "\n".join(self._lines).encode())
            self._lines, self._bytes = [], 0

    def _write(self, data: bytes) -> None:
        (self._stored.out / _name(data)).write(pa.compress(data, "zstd", asbytes=True))

    def _read(self, name: str) -> bytes:
        try:
            packed = pa.BufferReader((self._stored.out / name).read())
            data = bytes(pa.CompressedInputStream(packed, "zstd").read())
        except OSError:
            return b""
        return data if _name(data) == name else b""


def _name(data: bytes) -> str:
    return f"{PREFIX}{sha256(data).hexdigest()[:32]}.jsonl.zst"
