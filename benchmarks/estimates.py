"""What --dry-run foretells, against what the job then takes in one process.

usage: python -m benchmarks.estimates DATA [TEACHER]

DATA holds text/en-congress.jsonl.gz and web/pages. The teacher of `train` is `large` unless named.
"""

import logging
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import rayem
from benchmarks import measure, web
from rayem.models import registry

WORDS, SLOW_WORDS = 300_000, 20_000  # that train labels; the second with a slow teacher


def compare(name: str, hours: float, seconds: float) -> None:
    foretold = 3600 * hours
    print(
        f"{name}: {foretold:.1f} s foretold, {seconds:.1f} s taken, {foretold / seconds - 1:+.0%}"
    )


def main(data: Path, teacher: str = "large") -> None:
    logging.getLogger("rayem").setLevel(logging.ERROR)
    news = data / "text/en-congress.jsonl.gz"
    with tempfile.TemporaryDirectory() as folder:
        out, crawl = Path(folder, "out"), web.crawl(data / "web/pages", Path(folder), copies=3)
        for name, inputs in (("News", news), ("Pages", crawl)):
            parse = partial(rayem.parse, inputs, out, format="parquet", workers=0)
            hours = parse(dry_run=True)["cpu_hours"]
            compare(name, hours, measure.once(partial(parse, overwrite=True)))
        corpus, run = Path(folder, "corpus"), Path(folder, "run")
        rayem.prepare(news, corpus, annotator="rules", workers=0)  # A forecast leaves this out.
        words = SLOW_WORDS if registry.named(teacher).is_slow else WORDS
        train = partial(rayem.train, corpus, run, teacher=teacher, max_words=words, workers=0)
        hours = train(dry_run=True)["wall_hours"]
        compare("train", hours, measure.once(train, time.perf_counter))


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
