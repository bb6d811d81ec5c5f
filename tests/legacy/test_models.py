"""Models of format 3 get what their code then supplied."""

import json

import numpy as np
import pytest

from rayem.models.files import StoredModel, to_files
from rayem.models.neural.parser import NeuralParser
from rayem.models.neural.sentences import sentences_of
from rayem.models.neural.settings import NeuralSettings
from rayem.models.trainable import TrainingFacts
from tests import synthetic, tiny_transformer


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return tiny_transformer.build(tmp_path_factory.mktemp("encoder"))


def in_format_3(**settings):
    files = to_files(NeuralParser.create(NeuralSettings(**settings), TrainingFacts()))
    description = json.loads(files["model.json"]) | {"format": 3}
    del description["settings"]["temperature"], description["settings"]["train_adapters"]
    return StoredModel.read(files | {"model.json": json.dumps(description).encode()})


@pytest.mark.parametrize("heads, temperature", [(1, 1), (3, 2)])
def test_several_heads_keep_their_temperature(encoder, heads, temperature):
    stored = in_format_3(encoder=encoder, adapter_rank=2, heads=heads)
    assert stored.load().head.temperature == temperature


def test_a_transformer_keeps_its_pieces_even_when_it_is_stored_again(encoder):
    model = StoredModel.read(to_files(in_format_3(encoder=encoder).load())).load()
    sentences = sentences_of(synthetic.batch([1]))
    sentences.words.values[:] = ["unbelievable"] * len(sentences.words.values)
    first = next(model.encoder.pieces.windows(sentences))
    assert set(np.diff(first.firsts)) == {6}
