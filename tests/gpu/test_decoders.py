from importlib.util import find_spec

import numpy as np
import pytest
import torch

from rayem.decode import gpu
from rayem.decode.charts import charts
from rayem.decode.heights import from_heights
from rayem.models.paper import decoder
from tests import synthetic
from tests.tiny_models import scorer_of


@pytest.fixture(params=[False, pytest.param(True, marks=pytest.mark.slow)], autouse=True)
def triton(request, require, monkeypatch):
    if request.param:
        require(find_spec("triton"), "Triton")
    monkeypatch.setattr(gpu, "has_triton", lambda: request.param)
    monkeypatch.setattr(decoder, "SPANS_AT_ONCE", 50)


def both(device, g, bias, weight, *rest):
    """The trees of the CPU's decoder, and of the GPU's."""
    scorer, g = scorer_of(bias, weight), torch.tensor(g)
    expected = decoder.decode_on_cpu(scorer, g, *rest)
    return expected, decoder.decode_on_gpu(scorer.to(device), g.to(device), *rest)


@pytest.mark.parametrize("sentences, paragraphs, bonus", [(1, 1, 0.0), (1, 0, -1.0), (0, 0, 3.0)])
def test_the_same_trees_as_the_compiled_decoder(device, sentences, paragraphs, bonus):
    """Whole numbers are summed exactly in any order, and make ties common."""
    sizes = [1, 2, 12, 3] if device == "cpu" else [1, 2, 3, 700, *range(4, 200, 3)]
    batch, rng, edus = synthetic.batch(sizes), np.random.default_rng(0), sum(sizes)
    arrays = [rng.integers(-2, 3, s).astype(np.float32) for s in ((edus + len(sizes), 5), 5, 5)]
    bonuses = decoder.Bonuses(0.0, from_heights(rng.random(edus), batch.opens), bonus)
    allowed = charts(batch.opens, sentences=sentences, paragraphs=paragraphs)
    assert np.array_equal(*both(device, *arrays, batch.opens, allowed, bonuses))


def test_the_locality_bias_counts_edus(device):
    opens, rng = synthetic.batch([11, 9], 3).opens, np.random.default_rng(0)
    arrays = [rng.normal(size=shape).astype(np.float32) for shape in ((22, 4), 4, 4)]
    given = *arrays, opens, charts(opens, paragraphs=False)
    tree = from_heights(np.zeros(20), opens)
    (plain, _), (biased, found) = (
        both(device, *given, decoder.Bonuses(locality, tree, 0.0)) for locality in (0.0, 30.0)
    )
    assert np.array_equal(found, biased)
    assert not np.array_equal(found, plain)
