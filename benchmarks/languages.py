"""Segmentation in other languages, against cutting at sentences alone.

python -m benchmarks.languages DISRPT_FOLDER
"""

import sys
from pathlib import Path

from rayem.inputs.records import read_records
from rayem.options import InputOptions
from rayem.text.preparer import Preparer

LANGUAGES = {"deu": "de", "eus": "eu", "nld": "nl", "por": "pt", "spa": "es", "zho": "zh"}


def f1(found, gold):
    pairs = list(zip(found, gold, strict=True))
    shared = sum(len({*a} & {*b}) for a, b in pairs)
    return 200 * shared / sum(len(a) + len(b) for a, b in pairs)


def scores(file):
    """F1 of EDU-initial tokens, with the file's own tokens and sentences."""
    options = InputOptions(lang=LANGUAGES[file.name[:3]])
    with file.open("rb") as stream:
        records = list(read_records(stream, file.name, file.name, options))
    gold = [document.edu_tokens for document in Preparer(options)(records)]

    def cut(**changes):
        anew = options.model_copy(update={"resegment": True, **changes})
        return Preparer(anew)(records)

    sentences = [[d.edu_tokens[k] for k in d.sentences] for d in cut()]
    by_rule = ([d.edu_tokens for d in found] for found in (cut(), cut(annotator="rules")))
    return [f1(found, gold) for found in (sentences, *by_rule)]


if __name__ == "__main__":
    print("| Treebank | Sentences alone | With syntax | Without |\n|---|---|---|---|")
    table = {file.stem: scores(file) for file in sorted(Path(sys.argv[1]).glob("*.conllu"))}
    table["Mean"] = [sum(column) / len(table) for column in zip(*table.values(), strict=True)]
    for name, row in table.items():
        print(f"| {name} |", " | ".join(f"{score:.1f}" for score in row), "|")
