"""Articles from web pages: how well they are found, and what that costs.

python -m benchmarks.web FOLDER    (with pages/ and articles.json)
"""

import gzip
import json
import logging
import re
import sys
import tempfile
from collections import Counter
from functools import partial
from itertools import count
from pathlib import Path
from statistics import mean

import rayem
from benchmarks import measure
from tests.inputs.files import gzipped_apart, response


def word_f1(found, marked):
    a, b = (Counter(re.findall(r"\w+", text.lower())) for text in (found, marked))
    return 200 * (a & b).total() / (a.total() + b.total())


def crawl(pages, folder, copies=1):
    """The pages as a WARC file whose records are gzipped one by one, as Common Crawl's are."""
    bodies = [gzip.decompress(file.read_bytes()) for file in sorted(pages.iterdir())] * copies
    (file := folder / "pages.warc.gz").write_bytes(gzipped_apart(map(response, bodies, count())))
    return file


def main(folder):
    logging.getLogger("rayem").setLevel(logging.ERROR)
    marked, files = json.loads((folder / "articles.json").read_text()), [*folder.glob("pages/*")]
    with tempfile.TemporaryDirectory() as scratch:
        parse = partial(rayem.parse, out=Path(scratch, "out"), overwrite=True, workers=0)
        parse(folder / "pages")
        trees = {tree.id: tree for tree in rayem.read_trees(Path(scratch, "out"))}
        for name, titles in (("with the title", True), ("without", False)):
            texts = {
                id: tree.prose.text(
                    0 if titles else sum(e.title for e in tree.edus), len(tree.edus)
                )
                for id, tree in trees.items()
            }
            scores = [word_f1(texts.get(id, ""), marked[id]["articleBody"]) for id in marked]
            print(f"Word F1, {name}: {mean(scores):.1f}")
        warc = crawl(folder / "pages", Path(scratch))
        print(measure.machine())
        job = partial(parse, warc, format="parquet")
        measure.rate("WARC to Parquet", len(files), job, 9, "pages")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
