import numpy as np
import pytest
import torch

from rayem.decode import batched, cky, marginals, on_device
from rayem.decode.charts import cells, charts
from rayem.jobs.parser import TableParser
from rayem.models.neural.tensors import Tensors
from tests import synthetic

SIZES = [1, 30, 7, 2, 55, 18, 3]


@pytest.fixture(params=[SIZES, [1, 1]], ids=["documents", "no chart"])
def opens(request, monkeypatch):
    monkeypatch.setattr(batched, "CELLS", 200)  # so that charts of one size make several groups
    return synthetic.batch(request.param).opens


def test_the_same_marginals_as_the_compiled_ones(opens, device):
    allowed = charts(opens, paragraphs=False)
    scores = np.random.default_rng(0).normal(size=(2, len(cells(allowed).start))).astype("f4")
    found = on_device.span_marginals(*torch.as_tensor(scores, device=device), allowed)
    np.testing.assert_allclose(found.cpu(), marginals.span_marginals(*scores, allowed), atol=2e-3)


def test_the_same_trees_as_the_compiled_ones(opens, device):
    """Whole numbers are summed exactly in any order, and make ties common."""
    allowed = charts(opens, paragraphs=False)
    scores = np.random.default_rng(0).integers(0, 4, len(cells(allowed).start)).astype("f4")
    found = on_device.best_trees(torch.as_tensor(scores, device=device), allowed, opens)
    assert np.array_equal(found, cky.best_trees(scores, allowed, opens))


def test_en_parses_alike_by_the_gpus_code(device, monkeypatch):
    model, batch = TableParser.of("en", None).stored.load(), synthetic.batch(SIZES * 3)
    expected = model.parse(batch)
    monkeypatch.setattr(Tensors, "on_gpu", True)
    found = model.to(device).parse(batch)
    assert (found.forest == expected.forest).all(1).mean() > 0.9
    assert (found.labels.codes == expected.labels.codes).mean() > 0.9
