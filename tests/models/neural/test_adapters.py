"""Adapters with several heads, and the code that a GPU runs them by."""

from copy import deepcopy

import numpy as np
import pytest
import torch

from rayem.core.errors import UsageError
from rayem.core.forest import nodes
from rayem.models.neural import transformer
from rayem.models.neural.parser import NeuralParser
from rayem.models.neural.rivals import Rivals
from rayem.models.neural.sentences import sentences_of
from rayem.models.neural.settings import NeuralSettings
from rayem.models.trainable import TrainingFacts, seeded
from rayem.storage.location import locate
from rayem.training.recipes import resolve
from tests import synthetic, tiny_transformer

BATCH = synthetic.batch([9, 1, 22, 2])


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    encoder = tiny_transformer.build(tmp_path_factory.mktemp("encoder"))
    settings = NeuralSettings(
        encoder=encoder, adapter_rank=2, heads=3, head_width=8, quantise=False
    )
    with seeded(0):
        model = NeuralParser.create(settings, TrainingFacts()).eval()
    weights = model.weights()
    model.set_weights(weights + np.random.default_rng(0).normal(0, 0.2, len(weights)).astype("f"))
    return model


@torch.no_grad()
def test_several_heads_give_the_mean_of_their_scores(model):
    forest, whole = model.spans(BATCH), model.analyse(BATCH)

    def scores(analysis):
        splits = Rivals(BATCH, forest).scores(analysis.head, analysis.encoded(BATCH).boundaries)
        labels = analysis.label_logits(BATCH, forest).ravel()
        return torch.cat([splits, labels, analysis.head.edu_starts(analysis.words)])

    apart = torch.stack([scores(whole.by(*each)) for each in model.head.apart(whole.words)])
    assert len(nodes(forest)[0]) == 30 and apart.std(0).median() > 0.1
    torch.testing.assert_close(scores(whole), apart.mean(0), atol=1e-4, rtol=1e-4)


def test_each_head_learns_from_its_own_loss(model):
    def first_heads_gradient():
        loss = model.loss(BATCH, trees, np.random.default_rng(0))
        return torch.autograd.grad(loss, model.head.members[0].gap.weight)[0]

    trees = model.parse(BATCH)
    before, other = first_heads_gradient(), model.head.members[1].gap.weight
    other.data.neg_()
    assert before.any() and torch.equal(first_heads_gradient(), before)


@torch.no_grad()
def test_padded_batches_give_each_heads_layer_and_are_halved_until_they_fit(model, monkeypatch):
    encode, sizes = transformer.encode_padded, []

    def small_card(network, windows, layers):
        sizes.append(len(windows))
        if len(windows) > 3:
            raise torch.OutOfMemoryError
        return encode(network, windows, layers)

    monkeypatch.setattr(transformer, "encode_padded", small_card)
    encoder, sentences = model.encoder, sentences_of(BATCH)
    one_by_one = encoder(sentences)
    windows = list(encoder._pieces.windows(sentences))
    together = transformer.encode_in_batches(encoder._model, windows, encoder._read)
    torch.testing.assert_close(together, one_by_one, atol=5e-3, rtol=0)  # float16 in between
    top, middle, low = one_by_one.chunk(3, 1)
    assert sizes[0] > 3 and not torch.allclose(top, middle) and not torch.allclose(middle, low)
    with torch.enable_grad(), pytest.raises(torch.OutOfMemoryError):  # The M-step halves then.
        transformer.encode_in_batches(encoder._model, windows, encoder._read)


def test_with_frozen_adapters_only_the_heads_learn_and_a_text_is_encoded_once(
    model, tmp_path, monkeypatch
):
    def frozen(start):
        settings = NeuralSettings(**start.settings.model_dump() | start.settings.further)
        made = NeuralParser.create(settings, TrainingFacts(), start).eval()
        made.keep_vectors_in(locate(tmp_path))
        return made

    first, second, other = frozen(model), frozen(model), deepcopy(model)
    assert len(first.weights()) == sum(each.numel() for each in model.head.parameters())
    first.read_ahead(BATCH)
    kept = sorted(tmp_path.glob("*/*"))
    monkeypatch.setattr(second.encoder, "_encode", None)
    with monkeypatch.context() as patch:
        patch.setattr("rayem.models.neural.kept_vectors.load_arrays", None)
        second.read_ahead(BATCH)
    expected = model.analyse(BATCH).words
    torch.testing.assert_close(second.analyse(BATCH).words, expected, atol=5e-3, rtol=0)

    kept[0].write_bytes(kept[0].read_bytes()[:-9])
    assert torch.equal(first.analyse(BATCH).words, second.analyse(BATCH).words)
    next(iter(other.encoder.adapters.values())).data.neg_()
    frozen(other).read_ahead(BATCH)
    assert len(list(tmp_path.glob("*/*"))) == 2 * len(kept)


def test_new_heads_stand_on_the_same_adapters(model):
    settings = model.settings.model_copy(update={"new_heads": True})
    made = NeuralParser.create(settings, TrainingFacts(), model).eval()
    assert torch.equal(made.analyse(BATCH).words, model.analyse(BATCH).words)
    assert made.head.members[0].vote == 1 != model.head.members[0].vote


def test_several_heads_need_adapters():
    with pytest.raises(UsageError, match="Several heads need adapters"):
        resolve("default", {"heads": 2})
