from dataclasses import replace

import numpy as np
import pytest
import torch

from rayem.core.batch import PARAGRAPH, SENTENCE, Strings
from rayem.core.forest import from_spans, holds, nodes, to_spans
from rayem.core.table import to_batch, to_table
from rayem.models.files import to_files
from rayem.models.paper.features import Labels
from rayem.models.paper.guided.topics import DECAY, likeness
from rayem.models.paper.vectors import WordVectors
from rayem.models.prior.gaps import Gaps
from rayem.models.prior.prior import prior_heights, prior_trees
from rayem.models.prior.weights import cue_weights
from rayem.training.optimiser import Optimiser
from rayem.training.recipes import resolve
from tests import synthetic
from tests.tiny_models import from_files, gradient, paper_model

LABELS = Labels(synthetic.TAGS, synthetic.RELATIONS)


def build(name="guided", vectors=None, **settings):
    recipe = resolve(name, settings)
    return paper_model(recipe, LABELS, vectors), recipe


def train(model, recipe, batch, positive, steps):
    optimiser = Optimiser(model, recipe.optimiser)
    for step in range(steps):
        optimiser.step(gradient(model, batch, positive, [step]), len(batch), 0)
        model.set_weights(optimiser.weights)


def scrambled(model):
    model.set_weights(np.random.default_rng(0).normal(size=len(model.weights())).astype("f"))
    return model


def bare(batch):
    return batch.without_syntax(np.ones(len(batch), bool))


def without_layout(batch):
    return batch.without_layout(np.ones(len(batch), bool))


def respelt(batch, tokens, word):
    codes = batch.words.codes.copy()
    codes[tokens] = len(batch.words.values)
    return replace(batch, words=Strings(codes, [*batch.words.values, word]))


def test_training_starts_from_the_priors_trees():
    batch = synthetic.batch([1, 2, 60, 300])
    model, _ = build(topic_weight=0)
    assert (model.spans(batch) == prior_trees(batch)).all()


def test_the_scorer_departs_from_the_guide_only_within_its_reach():
    batch = synthetic.batch([200, 1, 90])
    model = scrambled(build(guide_bonus=0.01, guide_reach=12)[0])
    guide, forest = model.encode(batch).favoured[0][0], model.spans(batch)
    start, _, end = nodes(guide)
    kept = holds(forest, start, end)
    assert kept[end - start > 12].all() and not kept.all()
    for tree in np.split(forest, batch.document_edus[1:-1]):
        assert (from_spans(to_spans(tree), len(tree)) == tree).all()


@pytest.mark.parametrize("strip", [lambda batch: batch, bare, without_layout])
def test_a_guide_is_the_same_in_any_batch(strip):
    batch = strip(synthetic.batch([30, 1, 2, 80]))
    model = scrambled(build()[0])
    alone = [model.encode(batch.take(k)).favoured[0][0] for k in np.arange(len(batch))[:, None]]
    assert (np.concatenate(alone) == model.encode(batch).favoured[0][0]).all()


@pytest.mark.parametrize("name", ["guided", "parser-free"])
@pytest.mark.parametrize("strip", [lambda batch: batch, bare, without_layout])
@pytest.mark.parametrize("sizes", [[1], [1, 2, 40]])
def test_any_corpus_trains_reproducibly_and_the_model_reloads(name, strip, sizes):
    batch = strip(synthetic.batch(sizes))
    models = []
    for _ in range(2):
        model, recipe = build(name, topic_width=8)
        train(model, recipe, batch, prior_trees(batch), 2)
        models.append(model)
    assert to_files(models[0]) == to_files(models[1])
    assert (from_files(to_files(model)).spans(batch) == model.spans(batch)).all()


@pytest.mark.parametrize("level", ["syntax", "layout"])
def test_words_learn_to_stand_in_for_what_is_hidden(level):
    """A word marks the gaps that syntax or layout ranks high. New documents then need neither."""

    def marked(seed):
        share = 0.25 if level == "syntax" else 0.9
        batch = synthetic.batch([60] * 40, seed, sentence=share, vocabulary=3)
        heights = prior_heights(Gaps(batch), cue_weights())
        high = (batch.opens == 0) & (heights > np.median(heights[batch.opens == 0]))
        high = high if level == "syntax" else batch.opens == PARAGRAPH
        return respelt(batch, batch.edu_tokens[:-1][high], "meanwhile")

    batch, unseen = marked(1), marked(2)
    hidden = bare(unseen) if level == "syntax" else without_layout(unseen)
    model, recipe = build(topic_weight=0, layout_weight=1, learning_rate=0.02)

    def agreement():
        start, _, end = nodes(model.encode(hidden).favoured[0][0])
        return holds(prior_trees(unseen), start, end).mean()

    before = agreement()
    train(model, recipe, batch, prior_trees(batch), 20)
    assert agreement() > before + 0.04


def test_the_word_cues_loss_is_the_log_chance_of_the_positives_splits():
    batch = synthetic.batch([25, 9])
    word_cues, positive = build()[0].guide.strengths, prior_trees(batch)
    heights = np.random.default_rng(0).normal(size=len(positive)).astype("f")
    expected = 0
    for i, k, j in zip(*nodes(positive), strict=True):
        level = int(batch.opens[k] >= SENTENCE)
        rivals = [gap for gap in range(i + 1, j) if batch.opens[gap] >= level]
        left, right = cue_weights().slopes[level]
        odds = [
            np.exp(heights[gap]) * (n + 1) ** -left * (len(rivals) - n) ** -right
            for n, gap in enumerate(rivals)
        ]
        expected -= np.log(odds[rivals.index(k)] / sum(odds))
    assert word_cues.loss(Gaps(batch), heights, positive, cue_weights()).item() == pytest.approx(
        expected, 1e-5
    )
    assert (
        word_cues.loss(Gaps(bare(without_layout(batch))), heights, positive, cue_weights()).item()
        == 0
    )


def test_topic_vectors_tie_words_that_share_passages():
    documents = synthetic.documents([12] * 16, sentence=1)
    for k, document in enumerate(documents):
        pair = [("wheat", "harvest"), ("copper", "mine")][k % 2]
        edu = np.searchsorted(document.edu_tokens, np.arange(len(document.words)), "right")
        document.words = [pair[n % 2] for n in edu]
    batch = to_batch(to_table(documents))
    model, recipe = build(topic_width=16, learning_rate=0.03)
    train(model, recipe, batch, prior_trees(batch), 20)
    vectors = model.guide.topics(Gaps(batch)).detach()
    harvest, wheat, mine = vectors[0], vectors[1], vectors[12]
    assert harvest @ wheat > 0.8 and harvest @ mine < 0.5


def test_pretrained_vectors_show_a_change_of_topic_where_no_word_repeats():
    batch = synthetic.batch([8], sentence=1, paragraph=0)
    words = [f"{letter}word" for letter in "abcdefgh"]
    batch = replace(batch, words=Strings(np.repeat(np.arange(8), np.diff(batch.edu_tokens)), words))
    vectors = WordVectors(np.eye(2)[[0] * 5 + [1] * 3], {"kind": "words", "words": words})
    assert (0, 5) not in to_spans(prior_trees(batch))
    forest = build(vectors=vectors, topic_weight=0, vector_weight=3)[0].spans(batch)
    assert {(0, 5), (5, 8)} <= set(to_spans(forest))


def test_likeness_equals_its_definition():
    gaps = Gaps(synthetic.batch([9], sentence=1))
    vectors = np.random.default_rng(0).normal(size=(9, 5)).astype("f")
    own = vectors - vectors.mean(0)

    def cosine(a, b):
        return a @ b / np.linalg.norm(a) / np.linalg.norm(b)

    expected = [
        cosine(DECAY ** np.arange(k)[::-1] @ own[:k], DECAY ** np.arange(9 - k) @ own[k:])
        + cosine(own[k - 1], own[k]) / 2
        for k in range(1, 9)
    ]
    assert likeness(gaps, torch.tensor(vectors))[1:] == pytest.approx(expected, abs=1e-4)
