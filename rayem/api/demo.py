"""The demo: all four steps on the sample corpus in the package."""

import logging
from importlib.resources import files

from rayem.api import jobs
from rayem.core.run_options import ClusterOptions
from rayem.core.settings import validate
from rayem.jobs.evaluate import evaluate
from rayem.report.scores import describe
from rayem.report.terminal import draw
from rayem.storage.location import locate
from rayem.storage.trees import load_trees

log = logging.getLogger(__name__)


def demo(out: str) -> str:
    """Returns what there is to show."""
    sample, folder = locate(files("rayem")) / "sample", locate(out)
    corpus, run, trees = (str(folder / name) for name in ("corpus", "run", "trees"))
    gold = str(sample / "dev-trees.jsonl")
    with jobs.cluster(validate(ClusterOptions, {"workers": 2})):
        log.info("1. Preparing the sample articles, on an embedded Ray.")
        jobs.prepare(str(sample / "train.jsonl"), corpus, annotator="rules")
        log.info("2. Training on them, with no trees.")
        jobs.train(corpus, run, settings={"epochs": 5})
        log.info("3. Parsing ten other articles, cut into the EDUs of their reference trees.")
        jobs.parse(str(sample / "dev.jsonl"), trees, model=run, edus=gold)
    log.info("4. Scoring against those trees. A model wrote the articles and labelled them.")
    return f"{describe(evaluate([trees], gold))}\n\n{draw(next(load_trees(trees)))}"
