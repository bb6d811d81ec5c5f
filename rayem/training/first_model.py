"""The model that a run begins with."""

from rayem.core.languages import ENGLISH
from rayem.core.settings import part_of
from rayem.models.files import family
from rayem.models.trainable import Trainable, TrainingFacts, seeded
from rayem.storage.location import locate
from rayem.training.corpus_statistics import CorpusStatistics
from rayem.training.given_trees import GivenTrees
from rayem.training.teaching import Teaching

LEAST_SHARE = 0.02  # of the documents, for a model to count as knowing their language


def first_model(
    teaching: Teaching, statistics: CorpusStatistics, given: GivenTrees | None
) -> Trainable:
    recipe, start = teaching.recipe, teaching.start
    least = LEAST_SHARE * statistics.languages.total()
    seen = {code for code, count in statistics.languages.items() if code and count >= least}
    known = {*(start.languages or ())} if start else set()
    translate = bool(recipe.values.get("word_vectors") and ENGLISH in known and seen - known)
    facts = TrainingFacts(
        sorted(statistics.tags),
        sorted(statistics.dependencies),
        statistics.words,
        *teaching.labels(given, statistics.languages),
        lambda name: locate(name).open(),
        translate,
    )
    kind, earlier = family(recipe.family), start.stored.load() if start and start.stored else None
    with seeded(recipe.loop.seed):
        model = kind.create(part_of(kind.Settings, recipe.values), facts, earlier)
    if not recipe.values.get("adapter_rank"):  # Its encoder knows languages that no tree was in.
        model.languages = sorted(seen if translate else seen | known) or None
    return model
