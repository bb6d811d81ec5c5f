"""One core on GUM: the E-step, the M-step, parse, CKY against its peers, and a long document.

usage: python -m benchmarks.speed GUM_CONLLU_FOLDER [SECTION...]
The peers are not installed with rayem: pip install --no-deps torch-struct supar opt-einsum dill
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pyarrow as pa
import torch

import rayem
from benchmarks import measure, steps
from rayem.core.batch import DOCUMENT, EDU, PARAGRAPH, Batch
from rayem.core.table import to_batch
from rayem.decode.charts import cells, charts
from rayem.decode.cky import best_trees
from rayem.models.baseline import Baseline
from rayem.models.paper import matmul
from rayem.models.paper.encoder import Encoder
from rayem.pipeline.edus import cut_by_rules
from rayem.storage.corpus import open_corpus
from rayem.storage.location import locate
from tests import general_marginals

COPIES = 4  # of the corpus in one parse job


def load(folder: Path) -> Batch:
    shards = open_corpus(locate(folder / "corpus")).shards
    return to_batch(cut_by_rules(pa.concat_tables([shard.read() for shard in shards])))


def model_of(folder: Path, recipe: str) -> Path:
    rayem.train(
        folder / "corpus",
        folder / recipe,
        recipe=recipe,
        settings={"epochs": 1},
        workers=0,
        teacher=() if recipe == "paper" else "en",
    )
    return folder / recipe


def em(folder: Path) -> None:
    batch = load(folder)
    model, recipe = steps.untrained("paper", batch)
    measure.rate("E-step, paper", len(batch.opens), partial(model.spans, batch))
    measure.rate("M-step, paper", len(batch.opens), steps.m_steps(model, recipe, batch), 3)


def parse(folder: Path) -> None:
    """The whole job in this process: loading the model, planning, reading, writing, recording."""
    corpora = [shutil.copytree(folder / "corpus", folder / f"copy-{k}") for k in range(COPIES)]
    edus = COPIES * len(load(folder).opens)
    options = {"model": model_of(folder, "paper"), "format": "parquet", "overwrite": True}
    job = partial(rayem.parse, corpora, folder / "trees", workers=0, **options)
    measure.rate("parse, corpus to Parquet, paper", edus, job)


def torch_struct(scores: torch.Tensor) -> torch.Tensor:
    """[documents, start, last] marks the best trees, where [i, j) scores `scores[:, i, j]`."""
    from torch_struct import CKY_CRF, MaxSemiring

    return CKY_CRF(MaxSemiring).marginals(scores[:, :-1, 1:, None].clone().requires_grad_())[..., 0]


def as_marks(forests: np.ndarray) -> np.ndarray:
    """Our trees in that form."""
    count, n, _ = forests.shape
    marks = np.tile(np.eye(n), (count, 1, 1))
    k = np.arange(n)
    marks[np.arange(count)[:, None], k - forests[..., 0], k + forests[..., 1] - 1] = 1
    return marks


def cky(folder: Path) -> None:
    from supar.structs import ConstituencyCRF

    def supar(scores: torch.Tensor) -> list:
        return ConstituencyCRF(scores.clone().requires_grad_()).argmax

    def ours(scores: torch.Tensor) -> np.ndarray:
        trees = [best_trees(chart[spans.start, spans.end], one, opens) for chart in scores.numpy()]
        return np.stack(trees)

    for n in (128, 256):
        scores = torch.randn(16, n + 1, n + 1, generator=torch.Generator().manual_seed(n))
        opens = np.array([DOCUMENT] + [EDU] * (n - 1))
        spans = cells(one := charts(opens))
        marks = as_marks(ours(scores))
        assert np.array_equal(torch_struct(scores).detach().numpy(), marks)
        for found, expected in zip(supar(scores), marks, strict=True):
            assert {(i, j - 1) for i, j in found} == set(zip(*expected.nonzero(), strict=True))
        ms = [measure.seconds(partial(f, scores)) / 16e-3 for f in (torch_struct, supar, ours)]
        print(
            f"CKY, n = {n}, ms a document: torch-struct {ms[0]:.1f}, SuPar {ms[1]:.1f}, "
            f"rayem {ms[2]:.3f}; {min(ms[:2]) / ms[2]:.0f} times the faster, with the same trees"
        )


def long_document(folder: Path) -> None:
    """GUM's documents end to end, in a process of its own so that the peak memory is its own."""
    subprocess.run([sys.executable, "-m", "benchmarks.speed", "--long", folder], check=True)


def _long(folder: Path) -> None:
    batch = load(folder)
    usual = batch.take(np.arange(np.searchsorted(batch.document_edus, 10_000)))
    opens = np.minimum(usual.opens, PARAGRAPH)
    opens[0] = DOCUMENT
    whole = replace(usual, opens=opens, ids=())
    for name in ("paper", "default"):
        model, _ = steps.untrained(name, batch)
        apart, joined = (measure.seconds(partial(model.spans, each)) for each in (usual, whole))
        print(
            f"One document of {len(opens):,} EDUs in {(opens >= PARAGRAPH).sum():,} paragraphs, "
            f"{name}: {joined:.2f} s, {joined / apart:.2f} times the usual time per EDU"
        )
    print(f"Peak memory: {measure.peak_megabytes() / 1024:.2f} GiB")


def one_article(folder: Path) -> None:
    article = folder / "article.txt"
    article.write_text("Prices rose because supply fell. Buyers stayed away.\n\n" * 10)
    command = [sys.executable, "-m", "rayem", "parse", article, "--annotator=rules"]
    # rayem does not need pandas, but pyarrow imports it wherever it is installed.
    (hiding := folder / "no-pandas").mkdir()
    (hiding / "pandas.py").write_text("raise ImportError")
    for name, flags, variables in (
        ("prior", ["--baseline=prior"], {}),
        ("en", [], {}),
        ("en, without pandas", [], {"PYTHONPATH": str(hiding)}),
    ):
        options = {"check": True, "capture_output": True, "env": os.environ | variables}
        run = partial(subprocess.run, [*command, *flags], **options)
        print(
            f"One article, start to exit, {name}: {measure.seconds(run, 9, time.monotonic):.2f} s"
        )


def own_arithmetic(folder: Path) -> None:
    """Whole `paper` commands with our compiled LSTM and matrix products, and with torch's own."""
    corpora = [shutil.copytree(folder / "corpus", folder / f"again-{k}") for k in range(COPIES)]
    options = {"overwrite": True, "workers": 0}
    model = {"model": model_of(folder, "paper"), "format": "parquet"}
    recipe = {"recipe": "paper", "settings": {"epochs": 2, "init_epochs": 1}}
    for name, job in (
        ("parse", partial(rayem.parse, corpora, folder / "trees", **model, **options)),
        ("train", partial(rayem.train, folder / "corpus", folder / "run", **recipe, **options)),
    ):
        ours = measure.seconds(job, 3)
        with (
            patch.object(Encoder, "_compiled", Encoder._on_a_grid),
            patch.object(matmul, "BY_NUMPY", False),
        ):
            torchs = measure.seconds(job, 3)
        print(f"{name}: {ours:.2f} s, and {torchs:.2f} s with torch's: {torchs / ours:.2f} times")


def prior_marginals(folder: Path) -> None:
    """The prior with its own loop for span marginals, and with that of the neural parsers."""
    batch, prior = load(folder), Baseline()
    own = measure.seconds(partial(prior.spans, batch), 9)
    with general_marginals.in_the_prior():
        general = measure.seconds(partial(prior.spans, batch), 9)
    print(f"The prior: {own:.3f} s, and {general / own:.2f} times that by the general loop")


_SECTIONS = em, parse, cky, long_document, one_article, own_arithmetic, prior_marginals
SECTIONS = {section.__name__: section for section in _SECTIONS}


def main(gum: str, *chosen: str) -> None:
    torch.set_num_threads(1)
    if gum == "--long":
        return _long(Path(chosen[0]))
    print(measure.machine(), flush=True)
    with tempfile.TemporaryDirectory() as folder:
        rayem.prepare(gum, Path(folder, "corpus"), workers=0)
        for name in chosen or SECTIONS:
            SECTIONS[name](Path(folder))
    return None


if __name__ == "__main__":
    main(*sys.argv[1:])
