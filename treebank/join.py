"""Joins the stored trees to their texts, and gathers all that the packaged models learn from.

usage: python -m treebank.join DATA OUT

DATA has text/, with a file for each source. OUT gets train/ and dev/, each with texts.jsonl and
trees/news.jsonl. OUT/en and OUT/multi get the same for the languages of those models, and their
train/ also has the extra part and the trees that `large` wrote. If DATA has gum/, rrg/ or gcdt/,
their training trees are added, as far as their licences allow a packaged model to learn from them.
"""

import json
import re
import shutil
import sys
from collections.abc import Iterable, Iterator
from functools import cache, partial
from pathlib import Path

from rayem.core.errors import RayemError
from rayem.core.tree import Tree
from rayem.formats import tree_json
from treebank import rows
from treebank.lessons import lesson

PUBLIC = {
    "en": ("gum/train/conllu", "gum/train/dis-binary"),
    "multi": ("rrg/train", "gcdt/train/dis"),
}
# The other documents' texts are for non-commercial use only, or state no terms.
FREE = re.compile(
    r"GUM_(academic|bio|court|interview|news|speech|vlog|voyage)_"
    r"|GUM_textbook_(?!alamo|artwork|evoethics)"
    r"|gcdt_(bio|interview|news)_"
)


def joined(data: Path, chosen: Iterable[rows.Row]) -> Iterator[tuple[str, Tree]]:
    texts_of = cache(partial(rows.texts_of, data))
    for row in chosen:
        if row.id not in texts_of(row.source):
            raise RayemError(f"The source {row.source} has no text with the id {row.id}.")
        yield row.joined(texts_of(row.source)[row.id])


def save(documents: Iterable[tuple[str, Tree]], texts: Path, trees: Path) -> None:
    trees.parent.mkdir(parents=True, exist_ok=True)
    with texts.open("w", encoding="utf-8") as one, trees.open("w", encoding="utf-8") as other:
        for text, tree in documents:
            one.write(json.dumps({"id": tree.id, "text": text}) + "\n")
            other.write(tree_json.write(tree))


def gather(data: Path, out: Path) -> None:
    news = list(rows.read(rows.NEWS))
    train, extra, dev = ([r for r in news if r.part == each] for each in ("train", "extra", "dev"))
    _write(data, out, train, dev, [*PUBLIC["en"], *PUBLIC["multi"]])
    taught = list(map(lesson, [*train, *extra, *rows.read(rows.LARGE)]))
    for model, public in PUBLIC.items():
        _write(data, out / model, _for(model, taught), _for(model, dev), public)


def _for(model: str, chosen: list[rows.Row]) -> list[rows.Row]:
    return [row for row in chosen if (row.language == "en") == (model == "en")]


def _write(
    data: Path, out: Path, train: list[rows.Row], dev: list[rows.Row], public: Iterable[str]
) -> None:
    for part, chosen in (("train", train), ("dev", dev)):
        save(joined(data, chosen), out / part / "texts.jsonl", out / part / "trees/news.jsonl")
    for file in (file for folder in public for file in (data / folder).glob("*")):
        if FREE.match(file.name):
            shutil.copyfile(file, out / "train/trees" / file.name)


if __name__ == "__main__":
    try:
        gather(*map(Path, sys.argv[1:])) if len(sys.argv) == 3 else sys.exit(__doc__)
    except RayemError as error:
        sys.exit(str(error))
