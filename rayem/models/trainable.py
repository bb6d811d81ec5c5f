"""What a family of parsers adds in order to be trained and stored."""

from __future__ import annotations

import warnings
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, BinaryIO, ClassVar, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn

from rayem.core.batch import Batch, Floats, Ints
from rayem.core.forest import NUCLEARITY
from rayem.core.labelled import LabelledTrees, Parsed
from rayem.models.parser import Parser
from rayem.models.settings import ModelSettings
from rayem.storage.location import Location


def _open(name: str) -> BinaryIO:
    return open(name, "rb")


@dataclass(frozen=True)
class TrainingFacts:
    """What a new model may need to know of the corpus and the trees that it will learn from."""

    tags: Sequence[str] = ()
    dependencies: Sequence[str] = ()
    words: Mapping[str, int] = field(default_factory=dict)  # counts, if `needs_words`
    labels: Sequence[str] = NUCLEARITY  # that the model is to know
    taught: Sequence[str] = ()  # those of the target trees, if they are fewer
    open: Callable[[str], BinaryIO] = _open  # for files that settings name
    translate: bool = False  # The start knows English, and the words are of other languages.


class Parameters(NamedTuple):
    """A parameter, and how the optimiser treats it."""

    tensor: nn.Parameter
    rate: float = 1.0  # multiplies the learning rate
    sparse: bool = False  # it is a table whose gradient names only some rows


class Trainable(nn.Module, Parser):
    """A family has a name in `models.files.FAMILIES`, and its settings are keys of `--set`."""

    family: ClassVar[str]
    Settings: ClassVar[type[ModelSettings]]
    cost_in_words: ClassVar[bool] = False  # A loss takes time by the word, and else by the EDU.

    def __init__(self, settings: Any) -> None:
        super().__init__()
        self.settings = settings

    @abstractmethod
    def loss(self, batch: Batch, targets: LabelledTrees, rng: np.random.Generator) -> Tensor:
        """The loss against the target trees, summed over the batch's documents."""

    def calibrate(self, examples: Parsed) -> LabelledTrees:
        """Fit its confidence to these trees, if it has one, and return its own over their EDUs."""
        return self.parse(examples.batch)

    def keep_vectors_in(self, folder: Location) -> None:
        """A model whose encoder is not being trained stores that encoder's vectors there."""

    def read_ahead(self, batch: Batch) -> None:
        """Store those vectors for this batch now, so that all workers share the encoding."""

    @classmethod
    def check(cls, settings: Any, exists: Callable[[str], bool]) -> None:
        """Fail before any work if a file or model that the settings name cannot be had."""

    @classmethod
    def needs_words(cls, settings: Any) -> int:
        """How many of the corpus's commonest words `create` needs to be told."""
        return 0

    @classmethod
    def create(cls, settings: Any, facts: TrainingFacts, start: Self | None = None) -> Self:
        """A model to be trained: an untrained one, or one that goes on from `start`."""
        model = cls(settings)
        if start:
            model.load_state_dict(start.state_dict())
        return model

    def describe(self) -> dict[str, Any]:
        """What `restore` needs beside the settings and the tensors, as JSON."""
        return {}

    def tensors(self) -> dict[str, Tensor]:
        return {name: tensor.cpu().clone() for name, tensor in self.state_dict().items()}

    @classmethod
    def restore(cls, settings: Any, description: Mapping[str, Any], tensors: Any) -> Self:
        """A model of the stored shape. The caller loads the tensors into it."""
        return cls(settings)

    def for_parsing(self, device: str) -> Parser:
        return self.to(device).eval()

    def learned(self) -> list[Parameters]:
        """The parameters that training changes, with any sparse ones last."""
        return [Parameters(tensor) for tensor in self.parameters() if tensor.requires_grad]

    def rows_read(self, batch: Batch) -> list[Ints]:
        """For each sparse parameter, the rows that this batch's loss reads."""
        return [np.arange(len(each.tensor)) for each in self.learned() if each.sparse]

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def weights(self) -> Floats:
        """The learned parameters as one vector."""
        return torch.cat([part.tensor.detach().flatten() for part in self.learned()]).cpu().numpy()

    @torch.no_grad()
    def set_weights(self, weights: Floats | Tensor) -> None:
        """A batch reads few rows of a sparse table, so the table stays a view of `weights`."""
        with warnings.catch_warnings(action="ignore"):  # Ray's arrays are read-only.
            vector = torch.as_tensor(weights, device=self.device)
        learned = self.learned()
        parts = vector.split([each.tensor.numel() for each in learned])
        dense: list[Tensor] = []
        values = []
        for (tensor, _, sparse), part in zip(learned, parts, strict=True):
            if sparse:
                tensor.data = part.view_as(tensor)
            else:
                dense.append(tensor)
                values.append(part.view_as(tensor))
        if dense:
            torch._foreach_copy_(dense, values)  # in one launch on a GPU


@contextmanager
def seeded(seed: int, device: torch.device | None = None) -> Iterator[None]:
    """Torch's random numbers come from this seed, and the caller's are left as they were."""
    on_gpu = device is not None and device.type == "cuda"
    with torch.random.fork_rng([device] if on_gpu else []):
        torch.default_generator.manual_seed(seed)
        if on_gpu:
            torch.cuda.manual_seed(seed)
        yield
