"""Scores parsers in four languages, over the gold EDUs and with no syntax.

usage: python -m benchmarks.multilingual DATA MODEL [LANGUAGE...]

DATA holds gum/, rrg/, gcdt/ and pcc/. A model is a run, large, en or prior.
"""

import sys
import time
from pathlib import Path

from benchmarks.parsers import evaluated

# For each language, its text and its gold trees.
TREEBANKS = {
    "en": ("gum/dev/conllu", "gum/dev/dis-binary"),
    "ru": ("rrg/dev", "rrg/dev"),
    "zh": ("gcdt/dev/dis", "gcdt/dev/dis"),
    "de": ("pcc/dev", "pcc/dev"),
}
MEASURES = ("span", "nuclearity", "relation", "full", "fine")


def main(data: str, model: str, *languages: str) -> None:
    for language in languages or TREEBANKS:
        text, gold = (Path(data, folder) for folder in TREEBANKS[language])
        started = time.process_time()
        found = evaluated(model, text, gold, binarize=True, annotator="rules")
        seconds = time.process_time() - started
        cells = [f"{found[name]['f1']:.1f}" if found.get(name) else "" for name in MEASURES]
        cells.append(f"{found['above_sentences']['recall']:.1f}")
        print(f"| {model} | {language} | {' | '.join(cells)} | {seconds:.0f} s |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
