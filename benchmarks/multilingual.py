"""Scores parsers in four languages, over the gold EDUs and with no syntax.

usage: python -m benchmarks.multilingual DATA MODEL [LANGUAGE...]

DATA holds gum/, rrg/, gcdt/ and pcc/. A model is a run, large, en or prior.
"""

import sys
import tempfile
import time
from pathlib import Path

import rayem
from rayem.jobs.evaluate import evaluate

# For each language, its text and its gold trees.
TREEBANKS = {
    "en": ("gum/dev/conllu", "gum/dev/dis-binary"),
    "ru": ("rrg/dev", "rrg/dev"),
    "zh": ("gcdt/dev/dis", "gcdt/dev/dis"),
    "de": ("pcc/dev", "pcc/dev"),
}
MEASURES = ("span", "nuclearity", "relation", "full", "fine")


def main(data, model, *languages):
    for language in languages or TREEBANKS:
        text, gold = (Path(data, folder) for folder in TREEBANKS[language])
        with tempfile.TemporaryDirectory() as out:
            started = time.process_time()
            rayem.parse(text, out, model=model, annotator="rules", workers=0)
            seconds = time.process_time() - started
            found = evaluate([out], str(gold), binarize=True)
        cells = [f"{found[name]['f1']:.1f}" if found.get(name) else "" for name in MEASURES]
        cells.append(f"{found['above_sentences']['recall']:.1f}")
        print(f"| {model} | {language} | {' | '.join(cells)} | {seconds:.0f} s |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
