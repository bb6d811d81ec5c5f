from importlib import import_module
from importlib.util import find_spec

import numpy as np
import pytest
import torch

from rayem.core.forest import unsplit
from rayem.decode import batched
from rayem.decode.charts import charts
from rayem.decode.heights import from_heights
from rayem.models.paper.decoding import cpu
from rayem.models.paper.decoding.bonuses import bonuses
from tests import synthetic


@pytest.fixture(params=["batched", "kernels"])
def decoder(request, require, monkeypatch):
    monkeypatch.setattr(batched, "CELLS", 20)  # so that charts of one size make several groups
    if request.param == "kernels":
        require(find_spec("triton"), "Triton")
    return import_module(f"rayem.models.paper.decoding.{request.param}")


@pytest.mark.parametrize("sentences, paragraphs, trees", [(1, 1, 0), (1, 0, 1), (0, 0, 2)])
def test_the_same_trees_as_the_compiled_decoder(decoder, device, sentences, paragraphs, trees):
    """Whole numbers are summed exactly in any order, and make ties common."""
    sizes = [1, 2, 12, 3] if device == "cpu" else [1, 2, 3, 700, *range(4, 200, 3)]
    batch, rng, edus = synthetic.batch(sizes), np.random.default_rng(trees), sum(sizes)
    arrays = [rng.integers(-2, 3, s).astype(np.float32) for s in ((edus + len(sizes), 5), 5, 5)]
    forests = [(from_heights(rng.random(edus), batch.opens), w) for w in (-1.0, 3.0)[:trees]]
    allowed = charts(batch.opens, sentences=sentences, paragraphs=paragraphs)
    extra = bonuses(edus, 0, forests)
    found = decoder.decode(*(torch.tensor(a, device=device) for a in arrays), allowed, extra)
    expected = cpu.decode(*arrays, batch.opens, allowed, extra)
    assert np.array_equal(unsplit(batch.opens) + found.cpu().numpy(), expected)


def test_the_locality_bias_counts_edus(decoder, device):
    batch, rng = synthetic.batch([11, 9], 3), np.random.default_rng(0)
    arrays = [rng.normal(size=shape).astype(np.float32) for shape in ((22, 4), 4, 4)]
    allowed = charts(batch.opens, paragraphs=False)
    plain, biased = (cpu.decode(*arrays, batch.opens, allowed, bonuses(20, x)) for x in (0, 30))
    tensors = [torch.tensor(array, device=device) for array in arrays]
    found = unsplit(batch.opens) + decoder.decode(*tensors, allowed, bonuses(20, 30)).cpu().numpy()
    assert np.array_equal(found, biased)
    assert not np.array_equal(found, plain)


def test_documents_of_one_edu_need_no_chart(decoder, device):
    g, vector = torch.ones(4, 3, device=device), torch.ones(3, device=device)
    opens = synthetic.batch([1, 1]).opens
    assert not decoder.decode(g, vector, vector, charts(opens), bonuses(2, 10)).any()
