from copy import deepcopy
from importlib import import_module
from importlib.util import find_spec

import numpy as np
import pytest
import torch

from rayem.core.labelled import Parsed
from rayem.core.settings import part_of
from rayem.decode import cky, gpu, marginals
from rayem.decode.charts import cell_offsets, cells, charts
from rayem.models import registry
from rayem.models.neural import network
from rayem.models.neural.parser import NeuralParser
from rayem.models.neural.settings import NeuralSettings
from rayem.models.neural.tensors import Tensors
from rayem.models.trainable import TrainingFacts, seeded
from rayem.training.m_step import gradient
from tests import synthetic, tiny_transformer

SIZES = [1, 30, 7, 2, 55, 18, 3]


@pytest.fixture
def on_device(require):
    require(find_spec("triton"), "Triton")
    return import_module("rayem.decode.on_device")


@pytest.fixture(params=["documents", "no chart"])
def allowed(request, device, on_device, monkeypatch):
    """Triton's interpreter is slow, so it gets small charts, and tiles that are smaller still."""
    sizes = [1, 2, 700, *range(3, 200, 7)]
    if device == "cpu":
        sizes = [1, 2, 3, 10]
        monkeypatch.setattr(on_device.kernels, "TILES", ((2, 2, 2, 1), (1 << 30, 4, 8, 1)))
    opens = synthetic.batch(sizes if request.param == "documents" else [1, 1]).opens
    return charts(opens, sentences=False, paragraphs=False), opens


@pytest.mark.parametrize("spread", [1, 40])
def test_the_same_marginals_as_the_compiled_ones(on_device, allowed, device, spread):
    """The compiled loop neglects unlikely spans, of which a large chart has very many."""
    allowed, _ = allowed
    scores = np.random.default_rng(0).normal(0, spread, (2, len(cells(allowed).start))).astype("f4")
    found = on_device.span_marginals(*torch.as_tensor(scores, device=device), allowed)
    expected = marginals.span_marginals(*scores, allowed)
    small = np.repeat(allowed.units < 40, np.diff(cell_offsets(allowed)))
    np.testing.assert_allclose(found.cpu()[small], expected[small], atol=2e-3)
    np.testing.assert_allclose(found.cpu()[cells(allowed).width == 1], 1, atol=2e-3)


def test_the_same_trees_as_the_compiled_ones(on_device, allowed, device):
    """Whole numbers are summed exactly in any order, and make ties common."""
    allowed, opens = allowed
    scores = np.random.default_rng(0).integers(0, 4, len(cells(allowed).start)).astype("f4")
    found = on_device.best_trees(torch.as_tensor(scores, device=device), allowed, opens)
    assert np.array_equal(found, cky.best_trees(scores, allowed, opens))


@pytest.mark.parametrize("triton", [True, False])
def test_en_parses_alike_by_the_gpus_code(on_device, device, monkeypatch, triton):
    model = registry.named("en").stored.load()
    batch = synthetic.batch([9, 1, 12, 2] if triton and device == "cpu" else SIZES * 3)
    expected = model.parse(batch)
    monkeypatch.setattr(Tensors, "on_gpu", True)
    monkeypatch.setattr(network, "GPU_GROUP_WORDS", 300)
    monkeypatch.setattr(gpu, "has_triton", lambda: triton)
    found = model.to(device).parse(batch)
    assert (found.forest == expected.forest).all(1).mean() > 0.9
    ours, theirs = (np.take(t.labels.values, t.labels.codes) for t in (found, expected))
    assert (ours == theirs).mean() > 0.9


def test_triton_is_not_used_without_a_c_compiler_and_pythons_header(
    on_device, monkeypatch, tmp_path
):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CC", raising=False)
    assert not gpu.has_triton.__wrapped__()
    (tmp_path / "gcc").touch(0o755)
    monkeypatch.setattr(gpu.sysconfig, "get_config_var", lambda name: str(tmp_path))
    assert not gpu.has_triton.__wrapped__()
    (tmp_path / "Python.h").touch()
    assert gpu.has_triton.__wrapped__()


@pytest.mark.parametrize("encoder", ["small", "transformer"])
def test_a_gpu_gives_the_gradient_of_a_cpu(cuda, encoder, tmp_path):
    encoder = tiny_transformer.build(tmp_path) if encoder == "transformer" else encoder
    settings = part_of(NeuralSettings, {"encoder": encoder, "dropout": 0, "word_dropout": 0})
    with seeded(0):
        model = NeuralParser.create(settings, TrainingFacts())
    for layer in model.modules():
        if isinstance(layer, torch.nn.Dropout):
            layer.p = 0.0
    batch = synthetic.batch(SIZES)
    examples = Parsed(batch, model.parse(batch))
    expected, found = (gradient(m, examples, [0]) for m in (model, deepcopy(model).to(cuda)))
    pairs = [(expected.dense[:-1], found.dense[:-1])]
    pairs += [(expected.table(k)[1], found.table(k)[1]) for k in range(len(expected.sparse))]
    for wanted, got in pairs:
        assert (got.cpu() - wanted).norm() < 0.05 * wanted.norm()
