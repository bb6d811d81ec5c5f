"""The model that a run begins with, and the settings that follow from its corpus."""

from collections.abc import Sequence
from typing import Any

from rayem.core.forest import NUCLEARITY
from rayem.core.labelled import class_of
from rayem.core.languages import ENGLISH
from rayem.models import registry
from rayem.models.committee import finest
from rayem.models.files import family
from rayem.models.registry import Model
from rayem.models.trainable import Trainable, TrainingFacts, seeded
from rayem.storage.location import locate
from rayem.training.counting import Statistics
from rayem.training.recipes import Recipe, for_few_documents, for_fine_tuning
from rayem.training.request import Request

# A model knows a language that has this share of the documents, or else so many of them.
LEAST_SHARE, ENOUGH_DOCUMENTS = 0.02, 20


def recipe_and_start(
    request: Request, language: str | None, documents: int
) -> tuple[Recipe, Model | None]:
    """Unless --from names one, the start is the packaged model that suits the language best."""
    recipe, start = request.recipe, request.start
    settings: dict[str, Any] = {}
    only_prior = request.teachers and not any(
        each.stored or each is request.language_model for each in request.teachers
    )
    if recipe.model.shape and not (start or only_prior or recipe.model.takes_word_vectors):
        packaged, english = registry.for_language(language), registry.for_language(ENGLISH)
        table = packaged.settings.table
        if packaged.settings.shape == recipe.changed({**table, **request.settings}).model.shape:
            start, settings = packaged, table | for_fine_tuning(recipe)
        elif english.settings.shape == recipe.model.shape and (settings := translation(request)):
            start = english
    settings = settings | for_few_documents(recipe, documents)
    return recipe.changed({**settings, **request.settings}), start


def translation(request: Request) -> dict[str, Any]:
    """The settings that carry English over to another language, through a teacher's encoder."""
    return next(filter(None, (each.translation for each in request.teachers)), {})


def first_model(
    recipe: Recipe,
    start: Model | None,
    statistics: Statistics,
    labels: tuple[list[str], list[str]],
) -> Trainable:
    documents, share = statistics.languages, LEAST_SHARE * statistics.languages.total()
    seen = {code for code, n in documents.items() if code and n >= min(share, ENOUGH_DOCUMENTS)}
    known = {*(start.languages or ())} if start else set()
    foreign = sum(documents[code] for code in seen - known)
    translate = recipe.model.takes_word_vectors and ENGLISH in known and foreign >= share
    facts = TrainingFacts(
        sorted(statistics.tags),
        sorted(statistics.dependencies),
        statistics.words,
        *labels,
        lambda name: locate(name).open(),
        translate,
    )
    earlier = start.stored.load() if start and start.stored else None
    with seeded(recipe.loop.seed):
        model = family(recipe.family).create(recipe.model, facts, earlier)
    if not recipe.model.download:  # Such an encoder knows languages that no tree was in.
        model.languages = sorted(seen if translate else seen | known) or None
    return model


def labels_for(
    gold: Sequence[str], teachers: Sequence[Model], start: Model | None, *, teaches_itself: bool
) -> tuple[list[str], list[str]]:
    """The labels that the model is to know, and those of them that its targets can have.

    It keeps those of its start, unless the gold trees are in another scheme of relations.
    """
    taught = [label for teacher in teachers for label in teacher.labels]
    inherited = start.labels if start else []
    own, known = ({*map(class_of, each)} - {""} for each in (gold, [*taught, *inherited]))
    if 2 * len(own - known) > len(own):
        return finest(gold), finest(gold)
    labels = finest([*gold, *taught, *inherited])
    if not any(map(class_of, labels)):
        labels = list(NUCLEARITY)
    return labels, labels if teaches_itself else sorted({*gold, *taught})
