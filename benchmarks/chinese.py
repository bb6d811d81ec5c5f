"""Trains the default recipe on GCDT's Chinese trees, and scores it beside the prior on GCDT dev.

usage: python -m benchmarks.chinese DATA

DATA holds gcdt/. The settings were chosen on twelve documents of its training set.
"""

import logging
import sys
import tempfile
from pathlib import Path

import rayem
from benchmarks.parsers import scores
from rayem.jobs.evaluate import evaluate

SETTINGS = {"epochs": 20, "dropout": 0.5, "word_dropout": 0.3, "syntax_dropout": 0.2}


def main(data: str) -> None:
    logging.getLogger("rayem").setLevel(logging.ERROR)
    train, dev = Path(data, "gcdt/train"), Path(data, "gcdt/dev")
    with tempfile.TemporaryDirectory() as folder:
        corpus, run, gold = Path(folder, "corpus"), Path(folder, "run"), str(train / "dis")
        rayem.prepare(train / "conllu", corpus, edus=gold, lang="zh", workers=0)
        rayem.train(corpus, run, gold=gold, lang="zh", settings=SETTINGS, workers=0)
        for name, model in (("prior", "prior"), ("default", run)):
            found = scores(model, dev / "conllu", dev / "dis", edus=str(dev / "dis"), lang="zh")
            print(name, ", ".join(f"{measure} {f1:.1f}" for measure, f1 in found.items()))
    classes = evaluate([str(dev / "dis")], str(dev / "dis"))["classes"]
    nodes = {name: found["gold"] for name, found in classes.items()}
    commonest = max(nodes, key=nodes.__getitem__)
    share = 100 * nodes[commonest] / sum(nodes.values())
    print(f"Gold spans that are all called {commonest}: relation {share:.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
