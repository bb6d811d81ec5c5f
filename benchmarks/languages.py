"""How often a language is named rightly, and how the rules' EDUs fit treebanks of other languages.

python -m benchmarks.languages DATA
"""

import gzip
import json
import sys
from pathlib import Path

from rayem.core.detection import detect
from rayem.inputs.records import read_records
from rayem.options import InputOptions
from rayem.text.preparer import Preparer

LANGUAGES = {"deu": "de", "eus": "eu", "nld": "nl", "por": "pt", "spa": "es", "zho": "zh"}


def ntrex(data):
    """For each language, its articles as lists of sentences."""
    for file in sorted(data.glob("text/ntrex/*.jsonl.gz")):
        with gzip.open(file) as lines:
            yield file.name[:2], [json.loads(line)["text"].split("\n\n") for line in lines]


def named_rightly(texts, language):
    return 100 * sum(detect(text) == language for text in texts) / len(texts)


def identification(data):
    for language, articles in ntrex(data):
        openings = [sentence[:50] for article in articles for sentence in article]
        whole = list(map("\n\n".join, articles))
        yield language, [named_rightly(texts, language) for texts in (openings, whole)]


def show(header, table):
    print(header)
    table["Mean"] = [sum(column) / len(table) for column in zip(*table.values(), strict=True)]
    for name, row in table.items():
        print(f"| {name} |", " | ".join(f"{score:.1f}" for score in row), "|")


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
    data = Path(sys.argv[1])
    show("| Language | 50 characters | Articles |", dict(identification(data)))
    table = {file.stem: scores(file) for file in sorted(data.glob("disrpt/*.conllu"))}
    show("| Treebank | Sentences alone | With syntax | Without |", table)
