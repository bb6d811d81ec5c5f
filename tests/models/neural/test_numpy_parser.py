"""numpy and the compiled loops compute what torch does."""

import numpy as np
import pytest
import torch

from rayem.decode.charts import charts
from rayem.models import registry
from rayem.models.files import StoredModel, to_files
from rayem.models.neural.numpy_parser import Linear
from rayem.models.neural.parser import NeuralParser
from rayem.models.neural.settings import NeuralSettings
from rayem.models.trainable import TrainingFacts, seeded
from tests import synthetic


def stored(**shape):
    with seeded(0), torch.no_grad():
        model = NeuralParser.create(NeuralSettings(word_rows=512, **shape), TrainingFacts())
        for tensor in model.parameters():
            tensor += 0.2 * torch.randn_like(tensor)
    return StoredModel.read(to_files(model))


@pytest.mark.parametrize(
    "make",
    [
        lambda: registry.named("en").stored,
        lambda: stored(word_width=2, head_width=2, encoder_layers=1),
        lambda: stored(word_width=21, head_width=38, encoder_layers=11),
    ],
    ids=["en", "the least widths", "widths that fill no vector"],
)
@pytest.mark.parametrize("sizes", [[1], [30, 1, 2, 70, 5]])
def test_every_probability_is_the_same(make, sizes):
    model, batch = make(), synthetic.batch(sizes)
    fast, plain = model.for_parsing("cpu"), model.load()
    ours, torchs = fast.analyse(batch), plain.analyse(batch)
    assert isinstance(ours.words, np.ndarray) and isinstance(torchs.words, torch.Tensor)
    allowed, forest = charts(batch.opens, paragraphs=False), plain.spans(batch)
    for probabilities in (
        lambda analysis: analysis.edu_probabilities(),
        lambda analysis: analysis.span_probabilities(batch, allowed),
        lambda analysis: analysis.label_probabilities(batch, forest),
    ):
        np.testing.assert_allclose(probabilities(ours), probabilities(torchs), atol=2e-3)
    for name in ("labels", "provenance", "cue_weights"):
        assert getattr(fast, name) == getattr(plain, name)


@pytest.mark.parametrize("width", [1, 16, 37, 153])
def test_a_rows_product_does_not_depend_on_the_other_rows(width):
    rng = np.random.default_rng(0)
    x, weight, bias = (rng.normal(size=s).astype("f") for s in ((53, 20), (width, 20), width))
    layer = Linear(weight, bias)
    np.testing.assert_allclose(layer(x), x @ weight.T + bias, atol=1e-5)
    for first in range(1, 8):
        np.testing.assert_array_equal(layer(x[first:]), layer(x)[first:])
