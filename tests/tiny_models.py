"""Untrained models, small enough to test in milliseconds."""

import torch

from rayem.models.paper.features import Labels
from rayem.models.paper.recipe import resolve
from rayem.models.paper.vectors import hashed
from rayem.train.start import new_model
from tests.synthetic import RELATIONS, TAGS

SMALL = {"hashed_width": 12, "edu_width": 16, "lstm_width": 8, "mlp_width": 10}


def small_model(name="paper", vectors=None, **settings):
    """One tag and one relation of the synthetic documents are unknown to it."""
    recipe = resolve(name, SMALL | settings)
    labels = Labels(TAGS[1:], ["root", *RELATIONS[1:]])
    model = new_model(recipe, labels, vectors or hashed(recipe.hashed_width))
    with torch.no_grad():  # these start at zero, which would hide a mistake in their use
        for parameter in (model.encoder.outside, model.scorer.bias):
            parameter.normal_(generator=torch.Generator().manual_seed(1))
        model.scorer.weight *= 20
    return model, recipe
