"""Lets a teacher label texts that have no tree yet, and keeps its trees in treebank/large.

usage: python -m treebank.label DATA SOURCE TOKENS [MODEL]

It takes the texts of DATA/text/SOURCE.jsonl in a fixed random order, until the source's file has
trees over so many tokens. It saves as it goes, and goes on where it stopped. Each process uses one
core, so run one for each core, on different sources.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import rayem
from rayem.core.errors import RayemError
from rayem.text.rules import Rules
from treebank import rows

SAVED_EVERY = 25_000  # tokens
LONGEST = 6000  # characters. Many articles teach more than a few long ones.


def unlabelled(data: Path, source: str) -> Iterator[tuple[str, str]]:
    """Texts that have no model-labelled tree, and are no translation of a dev document."""
    news = list(rows.read(rows.NEWS))
    taken = {row.id for row in news}
    dev = {rows.article(row.source, row.id) for row in news if row.part == "dev"}
    texts = rows.texts_of(data, source)
    for id in sorted(texts, key=rows.checksum):
        if id not in taken and rows.article(source, id) not in dev:
            yield id, texts[id]


def opening(text: str) -> str:
    """As many whole paragraphs as fit."""
    end = text.rfind("\n\n", LONGEST // 3, LONGEST) if len(text) > LONGEST else -1
    return text if end < 0 else text[:end]


def tokens_in(text: str) -> int:
    return sum(len(each.words) for each in Rules("en").tokenize([text]))


def label(data: str, source: str, wanted: str, model: str = "large") -> None:
    file = rows.LARGE / f"{source.replace('/', '-')}.jsonl.xz"
    done = {row.id: row for row in rows.read(file)} if file.exists() else {}
    parser, tokens, saved = rayem.load(model), 0, 0
    for id, text in unlabelled(Path(data), source):
        if tokens >= int(wanted):
            break
        part, is_new = opening(text), id not in done
        if is_new:
            tree = parser.parse(part, id=id)
            if not (tree.spans and tree.language):
                continue
            done[id] = rows.Row.of(tree, text, source, "train")
        tokens += tokens_in(part)
        if is_new and tokens - saved >= SAVED_EVERY:
            rows.write(file, done.values())
            saved = tokens
    rows.write(file, done.values())
    print(f"{file.name}: {len(done):,} documents, {tokens:,} tokens")


if __name__ == "__main__":
    try:
        label(*sys.argv[1:]) if len(sys.argv) in (4, 5) else sys.exit(__doc__)
    except RayemError as error:
        sys.exit(str(error))
