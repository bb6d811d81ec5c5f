"""The paper's seven features of an EDU, and the linear layer that turns them into its vector."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from rayem.core.batch import Batch, Floats, Ints, Strings
from rayem.decode.compiling import compiled
from rayem.models.paper.matmul import product
from rayem.models.paper.settings import PaperSettings
from rayem.models.paper.vectors import WordVectors
from rayem.models.prior.heads import edu_heads

# Gives the vectors of chosen EDUs of a batch. Vectors are made a chunk at a time, as the
# encoder asks, so that they are still in the cache when it reads them.
EduVectors = Callable[[Tensor], Tensor]


@dataclass(frozen=True)
class Labels:
    """The tags and relations of the training corpus. Any other is unknown, and has index 0."""

    tags: list[str]
    relations: list[str]


def indices(strings: Strings, tokens: Ints, known: list[str]) -> Ints:
    index = {label: k for k, label in enumerate(known, 1)}
    return np.array([index.get(value, 0) for value in strings.values])[strings.codes[tokens]]


class SevenFeatures(nn.Module):
    """First, last and head word; first, last and head tag; the head's relation."""

    def __init__(self, settings: PaperSettings, labels: Labels, vectors: WordVectors) -> None:
        super().__init__()
        self.labels = labels
        self.vectors = vectors
        self.tags = nn.Embedding(len(labels.tags) + 1, settings.label_width)
        self.relations = nn.Embedding(len(labels.relations) + 1, settings.label_width)
        self.dropout = settings.label_dropout
        self.linear = nn.Linear(3 * vectors.width + 4 * settings.label_width, settings.edu_width)

    def forward(self, batch: Batch) -> EduVectors:
        def tensor(array: Ints) -> Tensor:
            return torch.as_tensor(array, dtype=torch.int64, device=self.linear.weight.device)

        tokens = np.stack([batch.edu_tokens[:-1], batch.edu_tokens[1:] - 1, edu_heads(batch)])
        tags = tensor(indices(batch.tags, tokens.T, self.labels.tags))
        relations = tensor(indices(batch.dependencies, tokens[2], self.labels.relations))
        *word_weights, label_weight = self.linear.weight.split(
            [*[self.vectors.width] * 3, 4 * self.tags.embedding_dim], 1
        )

        # The layer is linear, so a word is projected once for each of the three places it takes.
        places = [batch.words.take(place) for place in tokens]
        rows = tensor(np.stack([words.codes for words in places], 1))
        projected = [
            self.vectors.projected(words.values, weight)
            for words, weight in zip(places, word_weights, strict=True)
        ]

        def edu_vectors(edus: Tensor) -> Tensor:
            labels = torch.cat(
                [self.tags(tags[edus]).flatten(1), self.relations(relations[edus])], 1
            )
            total = product(dropout(labels, self.dropout * self.training), label_weight.T)
            return relu_of_sum(total, self.linear.bias, rows[edus], projected)

        return edu_vectors


def relu_of_sum(first: Tensor, bias: Tensor, rows: Tensor, tables: list[Tensor]) -> Tensor:
    """relu(first + bias + the sum over three tables k of tables[k][rows[:, k]]), in `first`."""
    if first.is_cpu and not first.requires_grad:
        _relu_of_sum(*(tensor.detach().numpy() for tensor in (first, bias, rows, *tables)))
        return first
    first += bias
    for k, table in enumerate(tables):
        first += nn.functional.embedding(rows[:, k], table)
    return first.relu_()


@compiled
def _relu_of_sum(first: Floats, bias: Floats, rows: Ints, a: Floats, b: Floats, c: Floats) -> None:
    """One pass over memory, in place of torch's five, makes parsing 5% faster."""
    for n in range(len(first)):
        out, x, y, z = first[n], a[rows[n, 0]], b[rows[n, 1]], c[rows[n, 2]]
        for h in range(len(bias)):
            out[h] = max(out[h] + bias[h] + x[h] + y[h] + z[h], np.float32(0))


def dropout(x: Tensor, share: float) -> Tensor:
    """A seed must go on giving the same model, so the way that the mask is drawn is fixed."""
    return x * (torch.rand_like(x) > share) / (1 - share) if share else x
