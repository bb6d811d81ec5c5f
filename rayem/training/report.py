"""What a run tells its page, report.html, which is written again after each epoch."""

import time
from collections import Counter
from dataclasses import asdict, dataclass
from typing import Any, Self

import pyarrow as pa
import pyarrow.compute as pc

from rayem.formats.tree_table import to_trees
from rayem.models import registry
from rayem.models.parser import Parser
from rayem.pipeline.parsing import cut_and_parse
from rayem.pipeline.table import tree_table
from rayem.report.training import page
from rayem.storage.output import Output
from rayem.text.language import in_language
from rayem.training.checkpoints import State
from rayem.training.dev import DevSet
from rayem.training.given_trees import sizes
from rayem.training.plan import Plan
from rayem.training.request import SELF, Request

SAMPLES, LONGEST_SAMPLE = 3, 5000  # trees on the page, and the words in one


@dataclass(frozen=True)
class Report:
    facts: dict[str, Any]
    samples: pa.Table

    @classmethod
    def of(cls, request: Request, plan: Plan, dev: DevSet | None, out: Output) -> Self:
        teachers = [each.name for each in request.teachers if plan.has_teachers]
        facts = {
            "name": out.folder.uri.rpartition("/")[2],
            "inputs": list(request.inputs),
            "recipe": plan.recipe.name,
            "settings": plan.recipe.values,
            "teachers": [*teachers, *[SELF] * plan.teaches_itself],
            "start": plan.start,
            "gold_documents": plan.given.documents if plan.given and request.options.gold else 0,
            "documents": sum(shard.documents for shard in plan.shards),
            "edus": sum(shard.edus for shard in plan.shards),
            "started": time.time() - out.seconds,
        }
        documents = dev.documents if dev else plan.shards[0].stored.read()
        short = pc.less_equal(pc.list_value_length(documents["words"]), LONGEST_SAMPLE)
        samples = documents.take(pc.indices_nonzero(short)[:SAMPLES]).combine_chunks()
        rivals = _rivals(request, dev) if dev else {}
        return cls(facts | rivals, in_language(samples, request.reading.lang))

    def page(self, state: State, finished: bool, parser: Parser) -> bytes:
        trees = []
        if len(self.samples):
            trees = list(to_trees(tree_table(self.samples, *cut_and_parse(parser, self.samples))))
        run = asdict(state) | self.facts | {"finished": finished, "agreement": state.agreement}
        return page(run | {"total_seconds": time.time() - self.facts["started"]}, trees).encode()


def _rivals(request: Request, dev: DevSet) -> dict[str, Any]:
    """The dev scores that training has to beat: the default parser's, and the initial trees'."""
    [(language, _)] = Counter(dev.documents["language"].to_pylist()).most_common(1)
    default = registry.for_language(request.reading.lang or language)
    f1 = dev.span_f1(default.parser().spans(dev.batch))
    rivals = {"default_name": default.name, "default_dev_f1": f1}
    if request.initialiser:
        rivals["initial_dev_f1"] = dev.span_f1(request.initialiser(dev.documents).trees.forest)
    elif request.index and not request.options.gold:
        trees, has_tree = request.index.find(sizes(dev.batch))
        rivals["initial_dev_f1"] = dev.span_f1(trees.forest) if has_tree.all() else None
    return rivals
