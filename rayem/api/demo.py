"""The demo: parsing, training and scoring on the sample corpus in the package."""

import logging
from importlib.resources import files

from rayem.api import jobs
from rayem.core.settings import validate
from rayem.jobs.evaluate import evaluate
from rayem.options import ClusterOptions
from rayem.report.scores import describe
from rayem.report.terminal import draw
from rayem.storage.location import locate
from rayem.storage.run import Run
from rayem.storage.trees import load_trees

log = logging.getLogger(__name__)


def demo(out: str) -> str:
    """Returns what there is to show."""
    sample, folder = locate(files("rayem")) / "sample", locate(out)
    names = "corpus", "dev", "reference", "run", "untrained-trees", "trees"
    corpus, dev, reference, run, untrained, trees = (str(folder / name) for name in names)
    unseen = str(sample / "dev.jsonl")
    with jobs.cluster(validate(ClusterOptions, {"workers": 2})):
        log.info("1. Parsing ten sample articles with `en`, the English model, on an embedded Ray.")
        jobs.parse(unseen, reference, model="en")
        log.info("2. Preparing them, and 26 other articles that have no trees.")
        jobs.prepare(unseen, dev, annotator="rules", edus=reference)
        jobs.prepare(str(sample / "train.jsonl"), corpus, annotator="rules")
        log.info("3. Training a new model on the 26, with `en` as its teacher.")
        log.info("   F1 is its agreement with `en` on the ten, which it is not trained on.")
        settings = {"epochs": 8, "word_rows": 8192}  # In `en`'s own shape it would start from `en`.
        jobs.train(corpus, run, teacher="en", dev=dev, dev_gold=reference, settings=settings)
        log.info("4. Parsing the ten with the model as it was before training, and as it is now.")
        jobs.parse(dev, untrained, model=str(Run(locate(run)).first_model))
        jobs.parse(dev, trees, model=run)
    before, after = (evaluate([each], reference) for each in (untrained, trees))
    gain = (
        f"Training took full F1 (spans, nuclearity and relations) against `en` "
        f"from {before['full']['f1']:.1f} to {after['full']['f1']:.1f}."
    )
    return "\n\n".join([describe(after), gain, draw(next(load_trees(reference)))])
