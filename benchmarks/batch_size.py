"""What a larger batch costs in accuracy: `default` from random weights, taught by `en`.

usage: python -m benchmarks.batch_size DATA ARTICLES.jsonl.gz COUNT EPOCHS BATCH_SIZE...

DATA holds gum/. The students learn from the first COUNT articles, and are scored on GUM train.
"""

import gzip
import logging
import sys
import tempfile
from itertools import islice
from pathlib import Path

import rayem
from benchmarks.parsers import without_syntax


def main(data: str, articles: str, count: str, epochs: str, *sizes: str) -> None:
    logging.getLogger("rayem").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as folder, gzip.open(articles) as lines:
        text = Path(folder, "articles.jsonl")
        text.write_bytes(b"".join(islice(lines, int(count))))
        for size in sizes:
            run, settings = Path(folder, size), {"epochs": epochs, "batch_size": size}
            settings["word_rows"] = 32_767  # In the shape of `en`, it would start from `en`.
            rayem.train(text, run, teacher="en", settings=settings, workers=0)
            found = without_syntax(run, Path(data, "gum/train"))
            scores = ", ".join(f"{name} {f1:.1f}" for name, f1 in found.items())
            print(f"{count} articles, {epochs} epochs, batches of {size}: {scores}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
