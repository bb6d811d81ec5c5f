"""Adds trees to a file of the treebank, without their texts.

usage: python -m treebank.add DATA SOURCE TREES FILE [PART]

TREES are rayem's, with offsets into the texts of DATA/text/SOURCE.jsonl. PART is train, the
default, or extra, dev or test. A tree replaces the one with its id in FILE.
"""

import sys
from pathlib import Path

from rayem.core.errors import RayemError
from rayem.storage.trees import load_trees
from treebank import rows


def add(data: str, source: str, trees: str, file: str, part: str = "train") -> None:
    texts, path = rows.texts_of(Path(data), source), Path(file)
    known = {row.id: row for row in rows.read(path)} if path.exists() else {}
    for tree in load_trees(trees):
        if tree.id not in texts:
            raise RayemError(f"The source {source} has no text with the id {tree.id}.")
        known[tree.id] = rows.Row.of(tree, texts[tree.id], source, part)
    rows.write(path, known.values())


if __name__ == "__main__":
    try:
        add(*sys.argv[1:]) if len(sys.argv) in (5, 6) else sys.exit(__doc__)
    except RayemError as error:
        sys.exit(str(error))
