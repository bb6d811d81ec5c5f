import pytest
import torch
from torch import nn

from rayem.models.trainable import Parameters, Trainable
from rayem.training.m_step import fold
from rayem.training.optimiser import Gradient, Optimiser
from rayem.training.settings import OptimiserSettings


class Bare(Trainable):
    spans = loss = None

    def __init__(self):
        super().__init__(None)
        torch.manual_seed(0)
        self.a, self.b, self.table = (nn.Parameter(torch.randn(s)) for s in (30, 20, (6, 4)))

    def learned(self):
        return [Parameters(self.a), Parameters(self.b, 0.1), Parameters(self.table, 3, sparse=True)]


@pytest.mark.parametrize("rows", [Optimiser._compiled_rows, Optimiser._copied_rows])
def test_an_update_is_adam_on_the_clipped_mean_at_each_parameters_rate(rows, monkeypatch):
    monkeypatch.setattr(Optimiser, "_compiled_rows", rows)
    model = Bare()
    optimiser = Optimiser(model, OptimiserSettings(weight_decay=0.01))
    groups = [{"params": part.tensor, "lr": 0.001 * part.rate} for part in model.learned()]
    adam = torch.optim.Adam(groups, weight_decay=0.01)
    for scale in (1, 100, 3):
        dense, halves = torch.randn(51) * scale, torch.randn(2, 6, 4) * scale
        model.a.grad, model.b.grad = (dense[:-1] / 10).split([30, 20])
        model.table.grad = halves.sum(0) / 10
        torch.nn.utils.clip_grad_norm_(model.parameters(), 5)
        adam.step()
        total = Gradient(dense.clone(), [(0, torch.arange(6), half) for half in halves])
        assert optimiser.step(total, 10, 0) == dense[-1]
    torch.testing.assert_close(optimiser.weights, torch.tensor(model.weights()), atol=1e-6, rtol=0)


@pytest.mark.parametrize(
    "settings, progress, moved",
    [({}, 0.5, 0.003), ({"warmup_steps": 10}, 0, 0.0003), ({"anneal": True}, 0.75, 0.00075)],
)
def test_only_the_named_rows_move_and_by_the_scheduled_rate(settings, progress, moved):
    model = Bare()
    optimiser = Optimiser(model, OptimiserSettings(**settings))
    optimiser.step(
        Gradient(torch.zeros(51), [(0, torch.tensor([4]), torch.ones(1, 4))]), 1, progress
    )
    change = model.table.detach() - optimiser.weights[50:].view(6, 4)
    assert change[4] == pytest.approx([moved] * 4, abs=1e-6)
    assert not change[[0, 1, 2, 3, 5]].any()


def test_gradients_are_summed_in_a_fixed_tree():
    assert fold(list(range(8)), tuple) == list(range(8))
    assert fold(list(range(10)), tuple) == [tuple(range(8)), (8, 9)]
    assert [len(top) for top in fold(list(range(100)), tuple)] == [8, 5]


def test_setting_weights_never_writes_into_those_set_before():
    model = Bare()
    first, second = model.weights() + 1, model.weights() + 2
    first.flags.writeable, kept = False, first.copy()
    for weights in (first, second):
        model.set_weights(weights)
        assert (model.weights() == weights).all()
    assert (first == kept).all()
