"""`multi` where there are no gold trees to score it on: its EDUs, its agreement, and its speed.

usage: python -m benchmarks.multi DATA [speed]

DATA holds disrpt/, gcdt/, gum/, rrg/ and text/.
"""

import gzip
import logging
import sys
import tempfile
from functools import partial
from pathlib import Path

import rayem
from benchmarks import measure, speed
from benchmarks.languages import LANGUAGES, f1
from benchmarks.parsers import scores
from rayem.models.registry import packaged

UNSEEN = {"es": ("es-wikipedia", 6), "fr": ("fr-wikinews", 20)}  # so many last articles of each


def starts(inputs, **options):
    """For each document, the characters before each EDU, without white space."""
    with tempfile.TemporaryDirectory() as out:
        rayem.parse(inputs, out, workers=0, **options)
        found = []
        for tree in rayem.read_trees(out):
            sizes = [len("".join(edu.text.split())) for edu in tree.edus]
            found.append([sum(sizes[:k]) for k in range(len(sizes))])
        return found


def edus(data):
    files = {file: LANGUAGES[file.name[:3]] for file in sorted(data.glob("disrpt/*.conllu"))}
    cases = {file: lang for file, lang in files.items() if packaged("multi").knows(lang)}
    cases |= {data / "gcdt/dev/dis": "zh", data / "rrg/dev": "ru", data / "gum/dev/conllu": "en"}
    print("| Treebank | Rules | Model | Rules, with syntax | Model, with syntax |")
    for inputs, lang in cases.items():
        gold, row = starts(inputs, lang=lang, baseline="prior", annotator="rules"), []
        has_syntax = "conllu" in inputs.name
        for annotator in ({"annotator": "rules"}, {})[: 1 + has_syntax]:
            cut = partial(starts, inputs, lang=lang, resegment=True, **annotator)
            row += [f1(cut(baseline="prior"), gold), f1(cut(), gold)]
        print(f"| {inputs.relative_to(data)} |", " | ".join(f"{each:.1f}" for each in row), "|")


def agreement(data, folder):
    for lang, (name, count) in UNSEEN.items():
        text, trees = folder / f"{name}.jsonl", folder / f"{name}-large"
        with gzip.open(data / f"text/{name}.jsonl.gz") as lines:
            text.write_bytes(b"".join(list(lines)[-count:]))
        rayem.parse(text, trees, model="large", lang=lang, workers=0)
        given = folder / f"{name}-edus"
        for number, tree in enumerate(rayem.read_trees(trees)):
            tree.save(given / f"{number}.dis")
        print(name, "over its EDUs:", scores("multi", given, given, lang=lang), flush=True)
        print(name, "from plain text:", scores("multi", text, trees, True, lang=lang), flush=True)


def speeds(data, folder):
    """Each language's articles are timed once, so their words are new to the parser."""
    print(measure.machine(), "\n| JSONL to Parquet | Tokens a CPU-second | Per GFLOP/s |")
    costs, tokens = {}, {}
    for text in sorted(data.glob("text/ntrex/*.jsonl.gz")):
        lang, first = text.name.partition(".")[0], folder / "first.jsonl"
        options = {"model": "en" if lang == "en" else "multi", "overwrite": True, "workers": 0}
        job = partial(rayem.parse, out=folder / "trees", format="parquet", **options)
        with gzip.open(text) as lines:
            first.write_bytes(next(lines))
        job(first)  # It loads the model and the language's rules.
        seconds, gflops = measure.beside_matmul(partial(job, text))
        rayem.prepare(text, folder / "corpus", annotator="rules", overwrite=True, workers=0)
        tokens[lang], costs[lang] = len(speed.load(folder).heads), seconds * gflops
        print(f"| {lang} | {tokens[lang] / seconds:,.0f} | {tokens[lang] / costs[lang]:,.0f} |")
    english = tokens.pop("en") / costs.pop("en")
    others = sum(tokens.values()) / sum(costs.values())
    print(f"multi, over {len(tokens)} languages: {others:,.0f}, or {others / english:.2f} of en")


if __name__ == "__main__":
    logging.getLogger("rayem").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as scratch:
        if sys.argv[2:] != ["speed"]:
            edus(Path(sys.argv[1]))
            agreement(Path(sys.argv[1]), Path(scratch))
        speeds(Path(sys.argv[1]), Path(scratch))
