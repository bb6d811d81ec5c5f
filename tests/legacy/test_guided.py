"""Stored models of the retired recipes. `tests/stored` holds them to whole outputs as well."""

import tarfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from rayem.core.batch import Strings
from rayem.core.forest import holds, nodes
from rayem.legacy.guided import segmenter
from rayem.models.files import StoredModel
from rayem.models.paper.vectors import WordVectors
from rayem.models.prior.prior import prior_trees
from tests import synthetic
from tests.literal import to_spans


@pytest.fixture(scope="module")
def stored():
    with tarfile.open(Path(__file__).parents[1] / "stored/format-1.txz") as archive:
        names = "model.json", "model.safetensors"
        return StoredModel.read(
            {name: archive.extractfile(f"parser-free/model/{name}").read() for name in names}
        )


def scrambled(model):
    model.set_weights(np.random.default_rng(0).normal(size=len(model.weights())).astype("f"))
    return model.requires_grad_(False)


def test_the_scorer_departs_from_the_guide_only_within_its_reach(stored):
    batch = synthetic.batch([200, 1, 90])
    model = scrambled(stored.load({"guide_bonus": 0.01, "guide_reach": 12}))
    start, _, end = nodes(model.guide_trees(batch))
    kept = holds(model.spans(batch), start, end)
    assert kept[end - start > 12].all() and not kept.all()


def test_a_guide_is_the_same_in_any_batch(stored):
    every = np.ones(4, bool)
    batch = synthetic.batch([30, 1, 2, 80]).without_syntax(every).without_layout(every)
    model = scrambled(stored.load())
    alone = [model.guide_trees(batch.take(k)) for k in np.arange(len(batch))[:, None]]
    assert (np.concatenate(alone) == model.guide_trees(batch)).all()


def test_pretrained_vectors_show_a_change_of_topic_where_no_word_repeats(stored):
    batch = synthetic.batch([8], sentence=1, paragraph=0)
    words = [f"{letter}word" for letter in "abcdefgh"]
    batch = replace(batch, words=Strings(np.repeat(np.arange(8), np.diff(batch.edu_tokens)), words))
    model = stored.load({"vector_weight": 5}).requires_grad_(False)
    table = np.eye(2)[[0] * 5 + [1] * 3]
    model.features.vectors = WordVectors(table, {"kind": "words", "words": words})
    assert (0, 5) not in to_spans(prior_trees(batch))
    assert {(0, 5), (5, 8)} <= set(to_spans(model.guide_trees(batch)))


def test_a_sentence_is_cut_alike_in_any_company(stored, monkeypatch):
    batch, model = synthetic.batch([3] * 40), scrambled(stored.load()).segmenter
    alone = np.concatenate([model.cut(batch.take(k)) for k in np.arange(40)[:, None]])
    assert 0.02 < alone.mean() < 0.98
    monkeypatch.setitem(segmenter.CHUNK_TOKENS, "cpu", 25)
    assert (model.cut(batch) == alone).all()
