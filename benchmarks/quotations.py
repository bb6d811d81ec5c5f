"""`extract --quotes` against model-labelled quotations in English and German news.

usage: python -m benchmarks.quotations DATA [MODEL]

DATA holds text/ntrex/, the articles of NTREX-128 (Federmann, Kocmi and Xin 2022, CC BY-SA 4.0).
`quotations.jsonl` has offsets into 25 of them in each language. A language model marked each
statement or opinion that is given to a source other than the writer, also reports such as
"accused" and "thanked", but none inside quotation marks. No person checked the labels.
"""

import gzip
import json
import sys
from collections import Counter
from hashlib import sha256
from pathlib import Path

import rayem

LABELS = Path(__file__).with_suffix(".jsonl")


def characters(parts):
    return {position for start, end in parts for position in range(start, end)}


def is_right(tag, parts, label):
    """The tag touches the speaker, and the two quotations share half of all their characters."""
    ours, theirs = characters(parts), characters(label["parts"])
    touches = characters([tag]) & characters([label["speaker"]])
    return bool(touches) and 2 * len(ours & theirs) >= len(ours | theirs)


def matched(found, labels):
    """For each tag with its parts, the label that it has found, or None. A label counts once."""
    left = list(labels)
    for tag, parts in found:
        label = next((label for label in left if is_right(tag, parts, label)), None)
        left = [other for other in left if other is not label]
        yield label


def quotes(tree):
    rows = tree.quotes_table().to_pylist()
    return [((row["attribution_start"], row["attribution_end"]), row["parts"]) for row in rows]


def attributions(tree):
    """The tree's nodes as they stand."""
    return [
        (
            (row["satellite_start"], row["satellite_end"]),
            [(row["nucleus_start"], row["nucleus_end"])],
        )
        for row in tree.relations_table("attribution").to_pylist()
    ]


def labelled(data, language):
    with gzip.open(data / f"text/ntrex/{language}.jsonl.gz", "rt", encoding="utf-8") as lines:
        texts = {row["id"]: row["text"] for row in map(json.loads, lines)}
    for row in map(json.loads, LABELS.read_text().splitlines()):
        if row["language"] == language:
            text = texts[row["id"]]
            assert sha256(text.encode()).hexdigest().startswith(row["sha256"]), row["id"]
            yield text, row


def main(data, model=None):
    print("| Language | Articles | Quotations | Rows | Precision | Recall | F1 |")
    print("|---" * 7 + "|")
    for language in ("en", "de"):
        texts, rows = zip(*labelled(Path(data), language), strict=True)
        trees = list(rayem.load(model).parse_many(texts))
        for split in ("dev", "test"):
            for system in (attributions, quotes):
                counts = Counter()
                for tree, row in zip(trees, rows, strict=True):
                    if row["split"] == split:
                        hits = list(matched(system(tree), row["quotations"]))
                        counts.update(found=len(hits), right=sum(map(bool, hits)))
                        counts.update(marked=len(row["quotations"]))
                right, found, marked = counts["right"], counts["found"], counts["marked"]
                scores = right / found, right / marked, 2 * right / (found + marked)
                cells = (
                    language,
                    split,
                    marked,
                    system.__name__,
                    *(f"{100 * s:.0f}" for s in scores),
                )
                print("|", " | ".join(map(str, cells)), "|")


if __name__ == "__main__":
    main(*sys.argv[1:])
