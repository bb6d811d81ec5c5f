"""The BiLSTM over EDUs, and the span scorer's first layer applied once per boundary."""

import warnings

import numpy as np
import torch
from torch import Tensor, nn

from rayem.core.batch import Ints
from rayem.models.paper.features import EduVectors
from rayem.models.paper.matmul import product
from rayem.models.paper.packing import grid, runs
from rayem.models.paper.recurrence import lstm, schedule

RUN_EDUS = {"cpu": 4000, "cuda": 400_000}  # So many EDUs are encoded together.
CLOSED = -1e4  # A weight this low holds every gate of the LSTM at exactly zero.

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
        encode = self._compiled if device.type == "cpu" else self._on_a_grid
        parts = [encode(vectors, edges) for edges in runs(document_edus, RUN_EDUS[device.type])]
        g = torch.cat(parts) if len(parts) > 1 else parts[0]
        forward, backward = self.linear.weight.chunk(2, 1)
        edges = torch.as_tensor(document_edus + np.arange(len(document_edus)), device=device)
        g.index_put_((edges[:-1],), forward @ self.outside[0], accumulate=True)
        return g.index_put_((edges[1:] - 1,), -(backward @ self.outside[1]), accumulate=True)

    def _compiled(self, vectors: EduVectors, edges: Ints) -> Tensor:
        """For a CPU. Each document's last boundary has no EDU after it, and repeats an input."""
        rows = np.insert(np.arange(edges[0], edges[-1]), edges[1:] - edges[0], edges[0])
        inputs, steps = vectors(torch.from_numpy(rows)), schedule(np.diff(edges))
        f, b = (
            product(lstm(inputs, steps, reverse, *self.lstm.all_weights[reverse]), weight.T)
            for reverse, weight in enumerate(self.linear.weight.chunk(2, 1))
        )
        return f.sub_(b)

    def _on_a_grid(self, vectors: EduVectors, edges: Ints) -> Tensor:
        """For a GPU. One more input, which is 1 in empty cells, zeroes the LSTM's state."""
        lanes, *places = grid(edges)
        edus, boundaries = (torch.as_tensor(place, device=self.outside.device) for place in places)
        cells = torch.cat([vectors(edus.clamp(min=0)), (edus < 0)[:, None].float()], 1)
        weights = [
            nn.functional.pad(weight, (0, 1), value=CLOSED) if "weight_ih" in name else weight
            for name, weight in self.lstm.named_parameters()
        ]
        zeros = cells.new_zeros(2, lanes, self.lstm.hidden_size)
        states, _, _ = torch.lstm(
            cells.unflatten(0, (-1, lanes)),
            (zeros, zeros),
            weights,
            has_biases=True,
            num_layers=1,
            dropout=0.0,
            train=torch.is_grad_enabled(),
            bidirectional=True,
            batch_first=False,
        )
        f, b = states.flatten(0, 1).chunk(2, 1)
        forward, backward = self.linear.weight.chunk(2, 1)
        g = (f[:-lanes] @ forward.T).addmm_(b[lanes:], backward.T, alpha=-1)
        return g.index_select(0, boundaries)
