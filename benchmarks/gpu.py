"""One GPU against one CPU core. It needs Ray and transformers, but no treebank.

usage: python -m benchmarks.gpu ARTICLES.jsonl.gz [SECTION...] [--encoder NAME]
"""

import argparse
import gzip
import logging
import os
import shutil
import tempfile
import time
from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median

import numpy as np
import torch

import rayem
from benchmarks import measure, speed, steps
from rayem.api.jobs import cluster
from rayem.core.batch import Batch
from rayem.core.labelled import LabelledTrees
from rayem.models import registry
from rayem.models.parser import Parser
from rayem.options import ClusterOptions
from rayem.training.recipes import resolve
from rayem.training.shards import cut_long
from rayem.training.teachers import GROUP_WORDS

CORES = len(os.sched_getaffinity(0))
WORKERS = min(CORES - 1, 32)  # A core is left to the driver and Ray.
LARGE_SHARD_MB = 4
TRAINING_EDUS = resolve("default", {}).loop.max_training_edus  # Longer documents are cut.


def clock() -> float:
    torch.cuda.synchronize()
    return time.perf_counter()


def rate(batch: Batch, work: Callable[[], object]) -> float:
    return len(batch.heads) / measure.once(work, clock)


def report(name: str, core: float, other: float) -> None:
    print(f"{name:<52}{core:>9,.0f}{other:>11,.0f} tokens/s{other / core:>7.1f} times", flush=True)


def agreement(name: str, one: LabelledTrees, other: LabelledTrees) -> None:
    split = one.forest[:, 0] > 0
    spans = (one.forest == other.forest).all(1)
    whole = spans & (one.labels.codes == other.labels.codes)
    print(
        f"{name}: {spans[split].mean():.1%} of nodes agree, {whole[split].mean():.1%} with labels"
    )


def parsing(given: argparse.Namespace, folder: Path, batch: Batch) -> None:
    """`en` from a prepared corpus to Parquet. A pool's first job loads and compiles."""
    corpora = [shutil.copytree(folder / "corpus", folder / f"copy-{k}") for k in range(8)]
    job = partial(rayem.parse, out=folder / "trees", format="parquet", overwrite=True)

    def tokens_a_second(copies: int, **options: float) -> float:
        inputs = corpora[:copies]
        work = partial(job, inputs, **options)
        return len(inputs) * median(rate(batch, work) for _ in range(3))

    few = folder / "few"
    with gzip.open(given.articles) as lines:
        (folder / "few.jsonl").write_bytes(b"".join(islice(lines, 1000)))
    rayem.prepare(folder / "few.jsonl", few / "corpus", annotator="rules", workers=0)
    some = speed.load(few)
    en = [registry.named("en").stored.for_parsing(device) for device in ("cpu", "cuda")]
    agreement("en, GPU against CPU", *(parser.parse(some) for parser in en))
    core = rate(some, partial(job, few / "corpus", workers=0))
    for count in dict.fromkeys((1, min(4, WORKERS), WORKERS)):
        started = clock()
        with cluster(ClusterOptions(gpu_workers=str(count), workers_per_gpu=count)):
            job(corpora[:count])
            print(f"The start of {count} workers and a first job took {clock() - started:.0f} s.")
            report(f"en, {count} workers on the card", core, tokens_a_second(min(count, 4)))
            large = tokens_a_second(count, shard_mb=LARGE_SHARD_MB)
            report(f"The same in shards of {LARGE_SHARD_MB} MB", core, large)


def typical(batch: Batch, count: int) -> Batch:
    """The documents whose length is nearest to the mean. A core has time for only a few."""
    lengths = np.diff(batch.edu_tokens[batch.document_edus])
    return batch.take(np.argsort(abs(lengths - lengths.mean()))[:count])


def training(name: str, batch: Batch, documents: dict[str, int], **settings: object) -> Parser:
    """The M-steps' rate on documents that the card has not met. Returns the card's model."""
    en, rates = registry.named("en").stored.for_parsing("cuda"), []
    untrained, recipe = steps.untrained(name, batch, en.labels, **settings)
    for device, count in documents.items():
        model = deepcopy(untrained).to(device)
        some = typical(batch, count) if device == "cpu" else batch.take(np.arange(count))
        steps.m_steps(model, recipe, batch.take(np.array([len(batch) - 1])), en)()
        rates.append(rate(some, steps.m_steps(model, recipe, some, en)))
    report(f"M-steps of {name}, in batches of {recipe.loop.batch_size}", *rates)
    return model


def e_step(model: Parser, batch: Batch, device: str) -> None:
    for group in batch.groups(GROUP_WORDS[device]):
        model.cut_and_parse(replace(group, cuts=np.zeros(len(group.heads), np.int8)))


def transformer(given: argparse.Namespace, folder: Path, batch: Batch) -> None:
    """The encoder has random weights. Training goes first, so that it cuts EDUs of a usual size."""
    from transformers import AutoConfig, AutoModel, AutoTokenizer

    AutoModel.from_config(AutoConfig.from_pretrained(given.encoder)).save_pretrained(folder / "hf")
    AutoTokenizer.from_pretrained(given.encoder).save_pretrained(folder / "hf")
    batch = cut_long(batch, TRAINING_EDUS)
    train = partial(training, "transformer", batch, encoder=f"hf:{folder / 'hf'}")
    train({"cpu": 4, "cuda": 200}, batch_size=4, piece_size=4)
    card = train({"cpu": 3, "cuda": 200})
    plain, few, rates = deepcopy(card).cpu(), typical(batch, 4), []
    models = {"cpu": deepcopy(plain).for_parsing("cpu"), "cuda": card.for_parsing("cuda")}
    for (device, model), some in zip(models.items(), (few, batch), strict=True):
        e_step(model, few, device)
        rates.append(rate(some, partial(e_step, model, some, device)))
    report("The transformer's E-step; int8 on the core", *rates)
    agreement("The transformer, GPU against float32", plain.parse(few), card.parse(few))


def small_models(given: argparse.Namespace, folder: Path, batch: Batch) -> None:
    some = cut_long(batch, TRAINING_EDUS).take(np.arange(min(2000, len(batch))))
    for size in (8, 64):
        training("default", some, {"cpu": 64, "cuda": min(len(some), 32 * size)}, batch_size=size)
    model = steps.untrained("paper", some)[0]
    works = [partial(each.spans, some) for each in (model, deepcopy(model).cuda())]
    rates = (len(some.heads) / measure.seconds(work, 1, clock) for work in works)
    report("The E-step of paper", *rates)


SECTIONS = {section.__name__: section for section in (parsing, transformer, small_models)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("articles", type=Path, help="some thousands, of unlabeled English text")
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(SECTIONS)}; by default all")
    parser.add_argument("--encoder", default="FacebookAI/roberta-base", help="gives the shape")
    given = parser.parse_args()
    logging.getLogger("rayem").setLevel(logging.ERROR)
    torch.set_num_threads(1)
    print(f"{torch.cuda.get_device_name()}, and {CORES} cores of {measure.machine()}", flush=True)
    with tempfile.TemporaryDirectory() as name:
        rayem.prepare(given.articles, Path(name, "corpus"), annotator="rules")
        batch = speed.load(Path(name))
        for section in given.sections or SECTIONS:
            SECTIONS[section](given, Path(name), batch)


if __name__ == "__main__":
    main()
