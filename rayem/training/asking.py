"""A language model as teacher. The driver asks it while the run is planned.

Workers only read its stored answers, so they need no key and the cap on requests is the driver's.
"""

import logging
import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np
import pyarrow as pa

from rayem.core.errors import RayemError, Rejection
from rayem.core.text import counted
from rayem.jobs.executor import Executor
from rayem.models.registry import LanguageModel
from rayem.pipeline.edus import batch_for
from rayem.storage.output import REJECTED
from rayem.storage.run import Run
from rayem.training.forecast import Forecast, foresee, word_counts
from rayem.training.request import Request
from rayem.training.sampling import Candidate, gathered
from rayem.training.shards import TrainingShard

FIRST_ANSWERS = 0.8  # of --max-tokens. The rest is left for corrections.
TOGETHER = 500  # documents

log = logging.getLogger(__name__)


def affordable_words(teacher: LanguageModel, ranked: Sequence[Candidate]) -> int:
    """The words of as many of the first documents as --max-tokens pays for."""
    spent = accumulate(sum(teacher.tokens_for(each.words)) for each in ranked)
    count = sum(tokens <= FIRST_ANSWERS * teacher.options.max_tokens for tokens in spent)
    return sum(each.words for each in ranked[: max(count, 1)])


def foresee_tokens(
    request: Request,
    teacher: LanguageModel,
    sample: pa.Table,
    documents: float,
    words: float,
    executor: Executor,
) -> Forecast:
    """Nothing is sent. The learning is timed on the prior's trees."""
    each = np.mean([teacher.tokens_for(count) for count in word_counts(sample)], 0)
    share = FIRST_ANSWERS * teacher.options.max_tokens / (documents * each.sum())
    budget = math.ceil(min(share * words, request.budget or words))
    options = request.options.model_copy(update={"max_words": budget})
    teachers = [model.in_mode("count") for model in request.teachers]
    request = replace(request, options=options, teachers=teachers)
    found = foresee(request, sample, documents, words, executor)
    tokens_in, tokens_out = (round(found.documents * tokens) for tokens in each)
    return replace(found, tokens_in=tokens_in, tokens_out=tokens_out)


def ask(
    teacher: LanguageModel, shards: Sequence[TrainingShard], drawn: Sequence[Candidate], run: Run
) -> set[Candidate]:
    """Has the documents labelled. Returns those that got no tree, and lists them in the run."""
    parser, drawn = teacher.parser(), sorted(drawn, key=lambda each: (each.shard, each.row))
    words = counted(sum(each.words for each in drawn), "word")
    log.info("%s labels %s with %s.", teacher.name, counted(len(drawn), "document"), words)
    rejected: dict[Candidate, Rejection] = {}
    for first in range(0, len(drawn), TOGETHER):
        documents = gathered(shards, some := drawn[first : first + TOGETHER])
        for row, reason in parser.refusals(batch_for([parser], documents)).items():
            rejected[some[row]] = Rejection(some[row].id, documents["source"][row].as_py(), reason)
    if rejected:
        one = next(iter(rejected.values()))
        if len(rejected) == len(drawn):
            raise RayemError(f"No document got a tree. For instance, {one.source}: {one.reason}")
        run.reject(rejected.values())
        count = counted(len(rejected), "document")
        log.warning("Training leaves out %s without a tree. %s lists why.", count, REJECTED)
    return set(rejected)
