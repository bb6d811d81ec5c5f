"""A dictionary in a temporary file, for whatever grows with the corpus."""

import json
import sqlite3
import weakref
from collections.abc import Iterable, Iterator, MutableMapping
from itertools import chain, islice
from typing import Any

ROWS_A_STATEMENT = 400
CACHED_KB = 8000


class Index(MutableMapping[str, Any]):
    """It keeps its keys in the order of insertion. Values are stored as JSON."""

    def __init__(self, pairs: Iterable[tuple[str, Any]] = ()) -> None:
        # An empty name gives a private file, which SQLite removes when it is closed.
        self._db = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._db.close)
        self._db.execute(f"pragma cache_size = -{CACHED_KB}")
        self._db.execute("create table items (key unique, value)")
        self.update(pairs)

    def __getitem__(self, key: str) -> Any:
        for (value,) in self._db.execute("select value from items where key = ?", [_bytes(key)]):
            return json.loads(value)
        raise KeyError(key)

    def __setitem__(self, key: str, value: Any) -> None:
        self._db.execute(_insertion(1), (_bytes(key), json.dumps(value)))

    def update(self, pairs: Any = (), /) -> None:  # type: ignore[override]
        """Many rows to a statement, since each statement waits for the process's other threads."""
        rows = ((_bytes(key), json.dumps(value)) for key, value in pairs)
        while some := list(islice(rows, ROWS_A_STATEMENT)):
            self._db.execute(_insertion(len(some)), list(chain.from_iterable(some)))

    def __delitem__(self, key: str) -> None:
        if not self._db.execute("delete from items where key = ?", [_bytes(key)]).rowcount:
            raise KeyError(key)

    def __iter__(self) -> Iterator[str]:
        return self._keys("order by rowid")

    def __len__(self) -> int:
        return int(self._db.execute("select count(*) from items").fetchone()[0])

    def rows(self) -> Iterator[Any]:
        """The values, from one query."""
        values = self._db.execute("select value from items order by rowid")
        return (json.loads(value) for (value,) in values)

    def add(self, key: str, value: Any = None) -> bool:
        """Store the value unless the key has one already, and say whether the key was new."""
        row = _bytes(key), json.dumps(value)
        return bool(self._db.execute("insert or ignore into items values (?, ?)", row).rowcount)

    def sorted(self, prefix: str = "") -> Iterator[str]:
        """The keys that start so, in alphabetical order."""
        low = _bytes(prefix)
        return self._keys("where key >= ? and key < ? order by key", low, low + b"\xff")

    def _keys(self, clause: str, *values: bytes) -> Iterator[str]:
        for (key,) in self._db.execute(f"select key from items {clause}", values):
            yield key.decode(errors="surrogatepass")


def _insertion(rows: int) -> str:
    values = ", ".join(["(?, ?)"] * rows)
    return f"insert into items values {values} on conflict do update set value = excluded.value"


def _bytes(key: str) -> bytes:
    """A file's name or a document's id may hold half of a surrogate pair."""
    return key.encode(errors="surrogatepass")
