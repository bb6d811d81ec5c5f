"""Parsing with a language model, whose tokens are counted before and after.

The driver sends every request. So one cap holds for the whole job, and no worker needs the key.
"""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from rayem.jobs import estimate as estimating
from rayem.jobs import parse as parsing
from rayem.jobs.bulk.listing import STDIN, files_of
from rayem.jobs.bulk.log import Summary
from rayem.jobs.executor import Executor
from rayem.models.registry import LanguageModel, Model
from rayem.options import OutputOptions

log = logging.getLogger(__name__)


def estimate(
    job: parsing.Parsing, model: LanguageModel, inputs: Sequence[str], writing: OutputOptions
) -> estimating.Estimate:
    """Nothing is sent, and a document whose answers are stored counts as free."""
    counting = model.in_mode("count")
    found = estimating.estimate(replace(job, model=counting), inputs, writing, Executor())
    scale, needed = found.documents / max(found.timed_documents, 1), counting.parser().needed
    tokens_in, tokens_out = (round(scale * sum(x[way] for x in needed.values())) for way in (0, 1))
    return replace(found, tokens_in=tokens_in, tokens_out=tokens_out)


def parse(
    job: parsing.Parsing, model: LanguageModel, inputs: Sequence[str], writing: OutputOptions
) -> Summary:
    """A pipe can be read only once, so its tokens are checked shard by shard."""
    tokens = 1
    if STDIN not in inputs and not any(x.is_pipe for where in inputs for x in files_of(where)):
        found = estimate(job, model, inputs, writing)
        tokens = (found.tokens_in or 0) + (found.tokens_out or 0)
    if tokens:
        model.parser().check_budget(tokens)
        model.parser().connect()
    return parsing.parse(job, inputs, writing, Executor())


@contextmanager
def accounted(models: Sequence[Model]) -> Iterator[dict[str, int]]:
    """Logs the tokens that language models among these have taken, and fills in the dict."""
    parsers = [each.parser() for each in models if isinstance(each, LanguageModel)]
    tokens: dict[str, int] = {}
    finished = False
    try:
        yield tokens
        finished = True
    finally:
        used = sum((each.used for each in parsers), Counter[str]())
        if used or (parsers and finished):
            tokens.update(tokens_in=used["in"], tokens_out=used["out"])
            log.info("%s", f"Used {used['in']:,} tokens in and {used['out']:,} tokens out.")
