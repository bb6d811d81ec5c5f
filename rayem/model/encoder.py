"""The BiLSTM over EDUs, and the span scorer's first layer applied once per boundary."""

import warnings

import numpy as np
import torch
from torch import Tensor, nn

from rayem.core.batch import Ints
from rayem.model.features import EduVectors
from rayem.model.lanes import Grid, grids

# Per kind of device: the cells of a grid, and the cost of a step in cells (see `lanes.grids`).
GRIDS = {"cpu": (2500, 0.6), "cuda": (400_000, 1000.0)}
SHUT = -1e4  # holds every gate at exactly zero

# The reset column is joined on at each call, so cuDNN cannot keep the weights in one block.
warnings.filterwarnings("ignore", "RNN module weights are not part of single contiguous chunk")


class Encoder(nn.Module):
    """Span [i, j) is `f[j-1] - f[i-1]` beside `b[i] - b[j]`, and the scorer begins with a linear
    layer (Wf, Wb). With `g[k] = Wf·f[k-1] - Wb·b[k]`, that layer's output is `g[j] - g[i]`.
    """

    def __init__(self, edu_width: int, lstm_width: int, mlp_width: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(edu_width, lstm_width, bidirectional=True)
        self.outside = nn.Parameter(torch.zeros(2, lstm_width))  # stand in for f[-1] and b[n]
        self.linear = nn.Linear(2 * lstm_width, mlp_width, bias=False)

    def forward(self, vectors: EduVectors, document_edus: Ints) -> Tensor:
        """g, as [EDUs + documents, mlp_width]: position k of document d is row k + d."""
        device = self.outside.device
        forward, backward = self.linear.weight.chunk(2, 1)
        weights = self._with_reset()
        parts = []
        for grid in grids(document_edus, *GRIDS[device.type]):
            f, b = self._states(vectors, grid, weights).chunk(2, 1)
            g = (f[: -grid.lanes] @ forward.T).addmm_(b[grid.lanes :], backward.T, alpha=-1)
            parts.append(g.index_select(0, torch.as_tensor(grid.boundaries, device=device)))
        g = torch.cat(parts) if len(parts) > 1 else parts[0]
        edges = torch.as_tensor(document_edus + np.arange(len(document_edus)), device=device)
        g.index_put_((edges[:-1],), forward @ self.outside[0], accumulate=True)
        return g.index_put_((edges[1:] - 1,), -(backward @ self.outside[1]), accumulate=True)

    def _with_reset(self) -> list[Tensor]:
        """The LSTM's weights for one more input, which is 1 in empty cells and zeroes the state."""
        return [
            nn.functional.pad(weight, (0, 1), value=SHUT) if "weight_ih" in name else weight
            for name, weight in self.lstm.named_parameters()
        ]

    def _states(self, vectors: EduVectors, grid: Grid, weights: list[Tensor]) -> Tensor:
        """[cells, 2 * lstm_width], zero in empty cells."""
        edus = torch.as_tensor(grid.edus, device=self.outside.device)
        cells = torch.cat([vectors(edus.clamp(min=0)), (edus < 0)[:, None].float()], 1)
        zeros = cells.new_zeros(2, grid.lanes, self.lstm.hidden_size)
        states, _, _ = torch.lstm(
            cells.unflatten(0, (-1, grid.lanes)),
            (zeros, zeros),
            weights,
            has_biases=True,
            num_layers=1,
            dropout=0.0,
            train=torch.is_grad_enabled(),
            bidirectional=True,
            batch_first=False,
        )
        return states.flatten(0, 1)
