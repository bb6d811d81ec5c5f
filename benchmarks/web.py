"""Articles from web pages: how well they are found, and what that costs.

python -m benchmarks.web FOLDER    (with pages/ and articles.json)
"""

import json
import re
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import mean

import rayem
from benchmarks.measure import gflops
from rayem.inputs.article import extract
from rayem.inputs.records import read_records
from rayem.options import InputOptions


def word_f1(found, marked):
    a, b = (Counter(re.findall(r"\w+", text.lower())) for text in (found, marked))
    return 200 * (a & b).total() / (a.total() + b.total())


def parse(pages):
    with tempfile.TemporaryDirectory() as out:
        started = time.process_time()
        rayem.parse(pages, out, annotator="rules", baseline="prior", workers=0)
        return time.process_time() - started, {tree.id: tree.edus for tree in rayem.read_trees(out)}


def main(folder):
    marked, options = json.loads((folder / "articles.json").read_text()), InputOptions()
    parse(folder / "pages")  # imports and compiles
    seconds, trees = parse(folder / "pages")
    for name, titles in (("with the title", True), ("without", False)):
        texts = {
            id: " ".join(edu.text for edu in edus if titles or not edu.title)
            for id, edus in trees.items()
        }
        scores = [word_f1(texts.get(id, ""), page["articleBody"]) for id, page in marked.items()]
        print(f"Word F1, {name}: {mean(scores):.1f}")
    pages = []
    for file in (folder / "pages").iterdir():
        with file.open("rb") as stream:
            pages += read_records(stream, file.name, file.name, options)
    started = time.process_time()
    for page in pages:
        extract(page, options)
    share = (time.process_time() - started) / seconds
    print(f"{len(pages) / seconds:.0f} pages a CPU-second, {share:.0%} of it in extraction")
    print(f"Matmul: {gflops():.0f} GFLOP/s")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
