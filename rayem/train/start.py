"""A new model, and the documents and trees that training starts from."""

from dataclasses import replace

import numpy as np
import torch

from rayem.core.batch import DOCUMENT, Batch, Ints
from rayem.core.forest import Forest
from rayem.decode.heights import from_heights
from rayem.models.paper.features import Labels
from rayem.models.paper.network import Model
from rayem.models.paper.recipe import Recipe
from rayem.models.paper.vectors import WordVectors


def new_model(recipe: Recipe, labels: Labels, vectors: WordVectors) -> Model:
    with torch.random.fork_rng([]):
        torch.default_generator.manual_seed(recipe.seed)
        return Model(recipe, labels, vectors)


def cut_long(batch: Batch, most: int) -> Batch:
    """The batch with documents of over `most` EDUs cut at paragraphs, or failing that sentences."""
    edges = batch.document_edus
    opens = batch.opens.copy()
    for d in np.flatnonzero(np.diff(edges) > most):
        start = edges[d]
        while edges[d + 1] - start > most:
            backwards = opens[start + most : start : -1]
            start += most - backwards.argmax()  # the last of the strongest boundaries in reach
            opens[start] = DOCUMENT
    return replace(batch, opens=opens)


def restrict(forest: Forest, opens: Ints) -> Forest:
    """The forest's trees over documents that were cut."""
    return from_heights(forest.sum(1).astype(np.float64), opens)
