"""Trees by id, kept in a temporary file so that any number of them can be looked up."""

import json
import sqlite3
from collections.abc import Iterator

from rayem.core.tree import Tree
from rayem.formats import tree_json
from rayem.storage.trees import repeated_id


class TreeIndex:
    """Closing it removes the file."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("")  # SQLite's name for a private temporary database
        self._db.execute("CREATE TABLE trees (id TEXT UNIQUE, json TEXT)")

    def add(self, tree: Tree) -> None:
        if first := self.get(tree.id):
            raise repeated_id(tree, first.source)
        self._db.execute("INSERT INTO trees VALUES (?, ?)", (tree.id, tree_json.write(tree)))

    def get(self, id: str) -> Tree | None:
        row = self._db.execute("SELECT json FROM trees WHERE id = ?", (id,)).fetchone()
        return tree_json.from_row(json.loads(row[0])) if row else None

    def __iter__(self) -> Iterator[str]:
        """The ids, in the order in which their trees were added."""
        return (id for (id,) in self._db.execute("SELECT id FROM trees ORDER BY rowid"))

    def close(self) -> None:
        self._db.close()
