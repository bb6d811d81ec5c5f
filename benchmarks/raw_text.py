"""The neural parser's speed on one core: from raw text to full trees, and in training.

usage: python -m benchmarks.raw_text ARTICLES.jsonl.gz [TEACHER]

If `dipo` is installed, its DMRST parser over roberta-base is timed too, with an untrained head.
"""

import gzip
import logging
import sys
import tempfile
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

import numpy as np
import torch

import rayem
from benchmarks import measure, speed, steps
from rayem.api.jobs import extract
from rayem.models import registry
from rayem.training.shards import cut_long


def peer(articles: str) -> None:
    from dipo.rst.data.reader import read_rst_file
    from dipo.rst.parsers.dmrst.configuration_dmrst import DMRSTConfig
    from dipo.rst.parsers.dmrst.modeling_dmrst import DMRSTParser

    relations = [["elaboration", "rst"], ["joint", "multinuc"]]
    settings = {"train_dir": "", "dev_dir": "", "relation_types": relations}
    model = DMRSTParser(DMRSTConfig.from_dict(settings | {"model_name": "FacebookAI/roberta-base"}))
    with tempfile.TemporaryDirectory() as name, gzip.open(articles, "rt") as lines:
        folder = Path(name)
        (folder / "few.jsonl").write_text("".join(islice(lines, 2)))
        rayem.prepare(folder / "few.jsonl", folder / "corpus", annotator="rules", workers=0)
        rayem.parse(folder / "corpus", folder / "trees", format="rs3", workers=0)
        trees = [read_rst_file(str(file)) for file in (folder / "trees").rglob("*.rs3")]
        tokens = len(speed.load(folder).heads)
    measure.rate("dipo, given EDUs", tokens, lambda: list(map(model.predict, trees)), 3, "tokens")


def main(articles: str, teacher: str | None = None) -> None:
    logging.getLogger("rayem").setLevel(logging.ERROR)
    torch.set_num_threads(1)
    print(measure.machine(), flush=True)
    rate = partial(measure.rate, repeats=3, unit="tokens")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rayem.prepare(articles, folder / "corpus", annotator="rules", workers=0)
        batch = speed.load(folder)
        job = partial(
            rayem.parse, out=folder / "trees", format="parquet", overwrite=True, workers=0
        )
        rate("en, JSONL to Parquet", len(batch.heads), partial(job, articles))
        rate("en, corpus to Parquet", len(batch.heads), partial(job, folder / "corpus"))
        job(articles)
        wanted = {"relations": True, "format": "parquet", "overwrite": True, "workers": 0}
        rows = partial(extract, folder / "trees", folder / "rows", **wanted)
        rate("extract --relations of those trees", len(batch.heads), rows)
    some = cut_long(batch, 300).take(np.arange(min(60, len(batch))))
    rate("M-step, default", len(some.heads), steps.m_steps(*steps.untrained("default", some), some))
    if find_spec("dipo"):
        peer(articles)
    if teacher:
        few, chosen = some.take(np.arange(2)), registry.named(teacher)
        e_step = partial(
            chosen.parser().cut_and_parse, replace(few, cuts=np.zeros(len(few.heads), np.int8))
        )
        rate("The teacher's E-step", len(few.heads), e_step)


if __name__ == "__main__":
    main(*sys.argv[1:])
