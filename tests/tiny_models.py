"""Untrained models, small enough to test in milliseconds."""

import torch

from rayem.core.labelled import LabelledTrees, Parsed
from rayem.core.settings import part_of
from rayem.models.files import StoredModel, family
from rayem.models.paper.features import Labels
from rayem.models.paper.scorer import SpanScorer
from rayem.models.paper.vectors import hashed
from rayem.models.trainable import seeded
from rayem.training import m_step
from rayem.training.recipes import resolve
from tests.synthetic import RELATIONS, TAGS

SMALL = {"hashed_width": 12, "edu_width": 16, "lstm_width": 8, "mlp_width": 10}
NEURAL = {"word_width": 16, "word_rows": 512, "head_width": 16}


def paper_model(recipe, syntax, vectors=None):
    kind = family(recipe.family)
    settings = part_of(kind.Settings, recipe.values)
    with seeded(recipe.loop.seed):
        return kind(settings, syntax, vectors or hashed(settings.hashed_width))


def small_model(vectors=None, **settings):
    """One tag and one relation of the synthetic documents are unknown to it."""
    syntax = Labels(TAGS[1:], ["root", *RELATIONS[1:]])
    model = paper_model(resolve("paper", SMALL | settings), syntax, vectors)
    with torch.no_grad():  # these start at zero, which would hide a mistake in their use
        for parameter in (model.encoder.outside, model.scorer.bias):
            parameter.normal_(generator=torch.Generator().manual_seed(1))
        model.scorer.weight *= 20
    return model


def scorer_of(bias, weight):
    scorer = SpanScorer(len(bias), dropout=0.5)
    scorer.load_state_dict({"bias": torch.tensor(bias), "weight": torch.tensor(weight)})
    return scorer.requires_grad_(False)


def gradient(model, batch, forest, key):
    return m_step.gradient(model, Parsed(batch, LabelledTrees.unlabelled(forest)), key)


def from_files(files):
    return StoredModel.read(files).load()
