from dataclasses import replace

import numpy as np
import pytest
import torch

from rayem.core.batch import ALWAYS, NEVER, PARAGRAPH, SENTENCE, Strings
from rayem.core.errors import UsageError
from rayem.core.forest import from_spans, holds, nodes
from rayem.core.labelled import LabelledTrees, Parsed
from rayem.models import registry
from rayem.models.baseline import Baseline
from rayem.models.committee import committee_parse
from rayem.models.files import to_files
from rayem.models.neural import analysis, first_vectors, network, rivals, sections
from rayem.models.neural.loss import label_loss, split_loss
from rayem.models.neural.parser import NeuralParser
from rayem.models.neural.sentences import sentences_of
from rayem.models.neural.settings import NeuralSettings
from rayem.models.neural.transformer import encode_padded
from rayem.models.trainable import TrainingFacts, seeded
from rayem.training.shards import stored_trees, tree_arrays
from tests import synthetic, tiny_transformer
from tests.literal import to_spans
from tests.tiny_models import NEURAL, from_files

LABELS = ["NN:joint", "NS:cause", "NS:elaboration", "SN:attribution"]


def build(labels=LABELS, start=None, words=(), **settings):
    facts = TrainingFacts(labels=labels, words=dict(words))
    with seeded(0):
        return NeuralParser.create(NeuralSettings(**NEURAL | settings), facts, start).eval()


def scrambled(model):
    weights = model.weights()
    model.set_weights(weights + np.random.default_rng(0).normal(0, 0.2, len(weights)).astype("f"))
    return model


def edu_starts(model, batch):
    return np.delete(model.analyse(batch).edu_logits() > 0, batch.sentence_tokens[:-1])


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return tiny_transformer.build(tmp_path_factory.mktemp("encoder"))


def test_an_untrained_network_parses_about_as_the_prior_does():
    batch = synthetic.batch([1, 2, 60, 90])
    ours, theirs = build(labels=["NS", "SN", "NN"]).parse(batch), Baseline().parse(batch)
    start, _, end = nodes(ours.forest)
    assert holds(theirs.forest, start, end).mean() > 0.85
    same = (ours.forest == theirs.forest).all(1) & (ours.forest[:, 0] > 0)
    assert (ours.labels.codes == theirs.labels.codes)[same].all()


def test_a_document_is_parsed_and_cut_alike_in_any_company(monkeypatch):
    model, batch = scrambled(build()), synthetic.batch([30, 1, 2, 70, 5])
    alone = LabelledTrees.join([model.parse(batch.take(k)) for k in np.arange(5)[:, None]])
    cuts = np.concatenate([edu_starts(model, batch.take(k)) for k in np.arange(5)[:, None]])
    assert 0.02 < cuts.mean() < 0.98
    monkeypatch.setattr(analysis, "ROWS_AT_ONCE", 50)
    monkeypatch.setattr(network, "GROUP_WORDS", 900)
    model.encoder.chunk_words = 40
    together = model.parse(batch)
    assert (together.forest == alone.forest).all()
    ours, theirs = (np.take(t.labels.values, t.labels.codes) for t in (together, alone))
    assert (ours == theirs).all()
    assert (edu_starts(model, batch) == cuts).all()


def test_cutting_and_parsing_encode_each_word_once(monkeypatch):
    model, batch = scrambled(build()).for_parsing("cpu"), synthetic.batch([30, 1, 20])
    encoded, forward = [], model.encoder.forward
    monkeypatch.setattr(model.encoder, "forward", lambda s: encoded.append(s) or forward(s))
    cut, trees = model.cut_and_parse(replace(batch, cuts=np.zeros(len(batch.heads), np.int8)))
    assert sum(len(each.words.codes) for each in encoded) == len(batch.heads)
    assert (trees.forest == model.spans(cut)).all()


@pytest.mark.parametrize("sentence", [0.001, 0.5])
def test_a_document_beyond_one_chart_gets_a_whole_tree(sentence):
    forest = scrambled(build()).spans(synthetic.batch([700], sentence=sentence))
    assert (from_spans(to_spans(forest), 700) == forest).all()


def test_a_very_long_document_is_parsed_in_sections_that_end_at_headings(monkeypatch):
    model, batch, sizes = scrambled(build()), synthetic.batch([700]), []
    paragraphs = np.flatnonzero(batch.opens >= PARAGRAPH)
    heading, after = paragraphs[np.searchsorted(batch.edu_tokens[paragraphs], 750) + np.arange(2)]
    batch.headings[heading:after] = 2
    analyse = model.analyse
    monkeypatch.setattr(model, "analyse", lambda b: sizes.append(b.edu_tokens[-1]) or analyse(b))
    monkeypatch.setattr(sections, "SECTION_WORDS", 1000)
    trees = model.parse(batch)
    assert max(sizes) < 1100 and sum(sizes) == batch.edu_tokens[-1]
    assert (from_spans(to_spans(trees.forest), 700) == trees.forest).all()
    assert trees.forest[heading].tolist() == [heading, 700 - heading]
    assert trees.labels.values[trees.labels.codes[heading]] == "NN:joint"


def test_a_very_long_document_has_the_same_sections_beside_others(monkeypatch):
    model, batch = scrambled(build()), synthetic.batch([3, 300, 5])
    monkeypatch.setattr(sections, "SECTION_WORDS", 1000)
    alone = [model.parse(batch.take(k)).forest for k in np.arange(3)[:, None]]
    assert (model.parse(batch).forest == np.concatenate(alone)).all()


@pytest.mark.parametrize("use", ["parse", "calibrate", "committee"])
def test_every_use_halves_a_batch_that_does_not_fit(monkeypatch, use):
    model, batch = scrambled(build()), synthetic.batch([9, 4, 7, 12, 2])
    examples, analyse = Parsed(batch, model.parse(batch)), model.analyse
    work = {
        "parse": lambda: model.parse(batch),
        "calibrate": lambda: model.calibrate(examples),
        "committee": lambda: committee_parse([model, Baseline()], batch).trees,
    }[use]

    def small_card(part):
        if len(part) > 2:
            raise torch.OutOfMemoryError
        return analyse(part)

    expected = work()
    monkeypatch.setattr(model, "analyse", small_card)
    assert (work().forest == expected.forest).all()


def test_the_split_loss_equals_its_definition():
    model, batch = scrambled(build()), synthetic.batch([12, 1, 9])
    target, at = Baseline("BU_X_BU").spans(batch), model.analyse(batch).encoded(batch).boundaries
    expected = 0
    for i, k, j in zip(*nodes(target), strict=True):
        d = np.searchsorted(batch.document_edus, k, "right") - 1
        rivals = [m for m in range(i + 1, j) if batch.opens[m] >= min(batch.opens[k], SENTENCE)]
        scores = [
            model.head.left(at, *np.array([[i + d], [m + d], [n + 1]]))
            + model.head.right(at, *np.array([[m + d], [j + d], [len(rivals) - n]]))
            + 2 * int(m != k)
            for n, m in enumerate(rivals)
        ]
        expected -= torch.cat(scores).log_softmax(0)[rivals.index(k)].item()
    assert split_loss(
        model.head, at, batch, LabelledTrees.unlabelled(target), 2, 0
    ).item() == pytest.approx(expected, 1e-4)


def test_a_teachers_doubt_is_stored_and_is_least_costly_to_a_student_that_shares_it(monkeypatch):
    monkeypatch.setattr(rivals, "TEMPERATURE", 1)
    model, batch = scrambled(build()), synthetic.batch([8, 1, 7])
    taught = stored_trees(tree_arrays(model.teach(batch).trees))
    assert (taught.forest == model.parse(batch).forest).all() and model.parse(batch).soft is None
    assert np.allclose(taught.soft.shares.sum(1), 1) and taught.soft.shares[:, 1].max() > 0.1

    def slope(targets):
        at = model.analyse(batch).encoded(batch).boundaries
        loss = split_loss(model.head, at, batch, targets, 0, 0)
        return torch.autograd.grad(loss, model.head.gap.weight)[0].norm()

    assert slope(taught) < 1e-3 * slope(replace(taught, soft=None))
    mixed = LabelledTrees.join([replace(taught, soft=None), taught])
    assert slope(mixed.take(np.arange(16))) == slope(replace(taught, soft=None))
    assert slope(mixed.take(np.arange(16, 32))) == slope(taught)


@pytest.mark.parametrize("table", [{}, {"word_rows": 5000}, {"shortest_affix": 1}])
def test_a_foreign_word_starts_as_the_english_word_with_the_nearest_vector(table, monkeypatch):
    pairs = {"weil": "because", "aber": "but", "sagte": "said", "wenn": "if", "und": "and"}

    def vectors(settings, words):
        seeds = (list(pairs.get(word, word).encode()) for word in words)
        return torch.tensor(
            np.array([np.random.default_rng(s).normal(size=256) for s in seeds])
        ).float()

    def sums(model, words):
        return model.encoder.table[model.encoder.spell(list(words))].sum(1)

    monkeypatch.setattr(first_vectors, "_vectors", vectors)
    english = registry.packaged("en").stored.load()
    settings = english.settings.model_copy(update=table)
    facts = TrainingFacts(words=dict.fromkeys(pairs, 50), labels=english.labels, translate=True)
    german = NeuralParser.create(settings, facts, english)
    nearest = torch.cdist(sums(german, pairs), sums(english, pairs.values())).argmin(1)
    assert nearest.tolist() == [0, 1, 2, 3, 4]
    if table:
        with pytest.raises(UsageError, match="only when an English model is translated"):
            NeuralParser.create(settings, replace(facts, translate=False), english)


def test_a_target_with_nuclearity_alone_accepts_any_of_its_relations():
    logits = torch.tensor([[0.1, 0.2, 0.3, 0.4]]).log()
    handicap, weights = torch.zeros(4), torch.ones(1)
    allowed = torch.tensor([[0, 1, 1, 0]]).bool()
    assert label_loss(logits, allowed, handicap, weights) == pytest.approx(np.log(2))
    assert label_loss(logits, torch.zeros(1, 4).bool(), handicap, weights) == 0


def test_other_labels_keep_what_was_learned():
    start, batch = scrambled(build()), synthetic.batch([40])
    model = build(["NS:cause", "NS:list", "SN:attribution"], start)
    assert (model.spans(batch) == start.spans(batch)).all()
    old, new = start.head.label.weight, model.head.label.weight
    torch.testing.assert_close(new, torch.stack([old[1], old[1:3].mean(0), old[3]]))


def test_a_committee_of_one_is_its_member_and_a_majority_wins():
    model, batch = scrambled(build()), synthetic.batch([25, 1, 14])
    same, trees = committee_parse([model], batch)
    assert same.opens is batch.opens and (trees.forest == model.spans(batch)).all()
    left, right = Baseline("LB_X_LB"), Baseline("RB_X_RB")
    assert (committee_parse([left, right, right], batch)[1].forest == right.spans(batch)).all()
    assert committee_parse([right, model], batch)[1].labels.values == LABELS


def test_a_committee_is_unsure_and_more_so_where_it_is_divided():
    left, right, batch = Baseline("LB_X_LB"), Baseline("RB_X_RB"), synthetic.batch([25, 1, 14])
    united, divided = (committee_parse([one, right, right], batch).trees for one in (right, left))
    inner = united.forest[:, 0] > 0
    disputed = ~holds(left.spans(batch), *nodes(united.forest)[::2])
    assert disputed.any() and united.confidence.max() < 0.7
    assert ((divided.confidence < united.confidence)[inner] == disputed).all()


def test_a_committee_cuts_only_the_documents_that_it_may():
    model, batch = scrambled(build()), synthetic.batch([25, 14])
    cuts = np.zeros(len(batch.heads), np.int8)
    cuts[: batch.edu_tokens[25]] = NEVER
    cuts[batch.edu_tokens[:25]] = ALWAYS
    cut, trees = committee_parse([model], replace(batch, cuts=cuts))
    assert (cut.edu_tokens[:26] == batch.edu_tokens[:26]).all()
    assert (cut.sentence_tokens == batch.sentence_tokens).all()
    assert cut.edu_tokens.tolist() != batch.edu_tokens.tolist()
    assert (trees.forest == model.spans(cut)).all()


def test_a_transformer_is_stored_whole_and_trains_only_its_upper_layers(tiny, monkeypatch):
    model = build(encoder=tiny, encoder_layers=2, frozen_layers=1, quantise=False)
    learned = [name for name, tensor in model.encoder.named_parameters() if tensor.requires_grad]
    assert learned and all(".layer.1." in name for name in learned)
    files, batch = to_files(model), synthetic.batch([20, 3])
    assert tiny.removeprefix("hf:") not in str(model.describe())
    monkeypatch.delattr("rayem.models.neural.transformer.TransformerEncoder.pretrained")
    loaded = from_files(files)
    assert to_files(loaded) == files
    torch.testing.assert_close(
        *(m.analyse(batch).words for m in (loaded, model)), atol=0.02, rtol=0
    )


def test_a_transformer_drops_out_only_in_training(tiny):
    model, sentences = build(encoder=tiny), sentences_of(synthetic.batch([3]))
    for training in (True, True, False, False, True):
        encoder = model.train(training).encoder
        assert torch.equal(encoder(sentences), encoder(sentences)) != training


def test_windows_end_with_documents_and_padding_changes_nothing(tiny):
    encoder, batch = build(encoder=tiny).encoder, synthetic.batch([30, 2, 4], sentence=0.05)
    odd = ["[SEP]", "\u200b", "x" * 500, *batch.words.values[3:]]
    batch = replace(batch, words=Strings(batch.words.codes, odd))
    plain = encoder(sentences_of(batch))
    alone = [encoder(sentences_of(batch.take(k))) for k in np.arange(3)[:, None]]
    torch.testing.assert_close(plain, torch.cat(alone))
    windows = list(encoder.pieces.windows(sentences_of(batch)))
    assert len(windows) > 3
    torch.testing.assert_close(encode_padded(encoder.model, windows), plain, atol=1e-5, rtol=0)
    encoder.speed_up()
    assert 0 < (encoder(sentences_of(batch)) - plain).abs().max() < 0.1


@pytest.mark.slow
def test_a_real_model_by_name_as_encoder_and_as_first_word_vectors(require):
    name = "hf:sentence-transformers/all-MiniLM-L6-v2"
    try:
        model = build(encoder=name, encoder_layers=1)
    except Exception as error:
        require(False, f"{name} ({error})")
    assert len(to_spans(model.for_parsing("cpu").spans(synthetic.batch([12])))) == 11
    words = ["cat", "dog", "because", "since", "river", "lake", "red", "blue"]
    encoder = build(word_vectors=name, words=dict.fromkeys(words, 5)).encoder
    vectors = torch.nn.functional.normalize(encoder.table[encoder.spell(words)].sum(1))
    assert (vectors @ vectors.T - 2 * torch.eye(8)).argmax(1).tolist() == [1, 0, 3, 2, 5, 4, 7, 6]
