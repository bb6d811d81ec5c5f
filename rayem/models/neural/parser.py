"""The neural parser in torch: how it is made, trained and stored."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from rayem.core.batch import Batch, Ints
from rayem.core.errors import UsageError
from rayem.core.labelled import LabelledTrees, nearest, without_fine
from rayem.models.calibration import TYPICAL
from rayem.models.neural import first_vectors
from rayem.models.neural.adapted import AdaptedEncoder
from rayem.models.neural.analysis import NeuralAnalysis
from rayem.models.neural.encoder import Encoder
from rayem.models.neural.heads import Heads
from rayem.models.neural.loss import edu_loss, label_loss, node_weights, split_loss
from rayem.models.neural.modules import HeadModule, SmallModule
from rayem.models.neural.network import Network
from rayem.models.neural.sentences import sentences_of
from rayem.models.neural.settings import SMALL, NeuralSettings
from rayem.models.neural.transformer import TransformerEncoder, pretrained_config
from rayem.models.parser import Parser
from rayem.models.trainable import Parameters, Trainable, TrainingFacts
from rayem.storage.location import Location

NODES = 100  # The loss is divided by about a document's nodes, so that it reads as one node's.
# A label of the start that no target uses would be forgotten if it counted fully as wrong.
UNTAUGHT_HANDICAP = 4.0


class NeuralParser(Network, Trainable):
    family, Settings = "neural", NeuralSettings
    cost_in_words = True
    settings: NeuralSettings
    encoder: Encoder
    head: Any  # a `HeadModule`, or `Heads`

    def __init__(self, settings: NeuralSettings, encoder: Encoder, labels: Sequence[str]) -> None:
        super().__init__(settings)
        self.labels = list(labels)
        self.untaught: list[str] = []  # labels from an earlier model that the targets never use
        kind = Heads if settings.heads > 1 else HeadModule
        self.encoder, self.head = encoder, kind(settings, encoder.width, self.labels)

    def analyse(self, batch: Batch) -> NeuralAnalysis:
        return Network.analyse(self.eval(), batch)

    def loss(self, batch: Batch, targets: LabelledTrees, rng: np.random.Generator) -> Tensor:
        batch = batch.without_syntax(rng.random(len(batch)) < self.settings.syntax_dropout)
        batch = batch.without_layout(rng.random(len(batch)) < self.settings.layout_dropout)
        whole = super().analyse(batch)
        if not isinstance(self.head, Heads):
            return self._loss(whole, targets)
        losses = [self._loss(whole.by(*each), targets) for each in self.head.apart(whole.words)]
        return torch.stack(losses).mean()

    def _loss(self, analysis: NeuralAnalysis, targets: LabelledTrees) -> Tensor:
        settings, head, batch, forest = self.settings, analysis.head, analysis.batch, targets.forest
        total = edu_loss(head.edu_starts(analysis.words), batch)
        if len(forest) > len(batch):
            at = analysis.encoded(batch).boundaries
            total = total + split_loss(
                head, at, batch, targets, settings.margin, settings.root_weight
            )
            wanted = targets.labels.codes[forest[:, 0] > 0]
            allowed = nearest(targets.labels.values, self.labels)[wanted]
            handicap = np.isin(self.labels, self.untaught) * np.float32(UNTAUGHT_HANDICAP)
            weights = node_weights(batch, forest, settings.root_weight)
            logits = analysis.label_logits(batch, forest)
            total = total + label_loss(logits, *map(head.arrays.of, (allowed, handicap, weights)))
        return total / NODES

    def learned(self) -> list[Parameters]:
        head = [Parameters(tensor) for tensor in self.head.parameters()]
        return head + self.encoder.learned(self.settings.encoder_rate)

    def rows_read(self, batch: Batch) -> list[Ints]:
        if not isinstance(self.encoder, SmallModule):
            return []
        return [np.unique(self.encoder.spell(batch.words.values)).astype(np.int32)]

    def keep_vectors_in(self, folder: Location) -> None:
        self.encoder.keep_vectors_in(folder)

    def read_ahead(self, batch: Batch) -> None:
        self.encoder.read_ahead(sentences_of(batch))

    def for_parsing(self, device: str) -> Parser:
        super().for_parsing(device)
        self.encoder.speed_up()
        return self

    @classmethod
    def check(cls, settings: NeuralSettings, exists: Callable[[str], bool]) -> None:
        if settings.adapter_rank:
            AdaptedEncoder.pretrained(settings)
        elif settings.encoder != SMALL:
            pretrained_config(settings)

    @classmethod
    def needs_words(cls, settings: NeuralSettings) -> int:
        return first_vectors.most_words(settings) if settings.word_vectors else 0

    @classmethod
    def create(
        cls, settings: NeuralSettings, facts: TrainingFacts, start: Self | None = None
    ) -> Self:
        model = cls._create(settings, facts, start)
        model.calibration = model.calibration or TYPICAL  # until there are trees to fit it to
        return model

    @classmethod
    def _create(cls, settings: NeuralSettings, facts: TrainingFacts, start: Self | None) -> Self:
        if start and settings.new_heads:
            model = start.restore(
                settings, {"labels": facts.labels, "encoder": start.encoder.describe()}
            )
            model.encoder.load_state_dict(start.encoder.state_dict())
            return model
        if start:
            model = start._relabelled(settings, facts.labels)
            taught = nearest(facts.taught or facts.labels, model.labels).any(0)
            model.untaught = np.array(model.labels)[~taught].tolist()
            own, english = model.encoder, start.encoder
            if (
                facts.translate
                and isinstance(own, SmallModule)
                and isinstance(english, SmallModule)
            ):
                first_vectors.translate_table(own, english, settings, facts.words)
            elif settings.table != start.settings.table:
                raise UsageError(
                    f"Leave {' and '.join(settings.table)} as the model of --from has them. "
                    "They can change only when an English model is translated to other languages."
                )
            return model
        if settings.adapter_rank:
            return cls(settings, AdaptedEncoder.pretrained(settings), facts.labels)
        if settings.encoder != SMALL:
            return cls(settings, TransformerEncoder.pretrained(settings), facts.labels)
        encoder = SmallModule(settings)
        if settings.word_vectors:
            first_vectors.fit_table(encoder, settings, facts.words)
        return cls(settings, encoder, facts.labels)

    def describe(self) -> dict[str, Any]:
        return {
            "labels": self.labels,
            "untaught": self.untaught,
            "calibration": self.calibration,
            "encoder": self.encoder.describe(),
        }

    def tensors(self) -> dict[str, Tensor]:
        """Half precision halves the file, and is ample for parsing."""
        return {name: tensor.cpu().half() for name, tensor in self.state_dict().items()}

    @classmethod
    def restore(
        cls, settings: NeuralSettings, description: Mapping[str, Any], tensors: Any = None
    ) -> Self:
        encoder: Encoder
        if settings.encoder == SMALL:
            encoder = SmallModule(settings)
        elif settings.adapter_rank:
            encoder = AdaptedEncoder(settings, **description["encoder"])
        else:
            encoder = TransformerEncoder.described(settings, description["encoder"])
        model = cls(settings, encoder, description["labels"])
        model.untaught = description.get("untaught", [])
        model.calibration = description.get("calibration")
        return model

    def _relabelled(self, settings: NeuralSettings, labels: Sequence[str]) -> Self:
        """A copy for other labels. A new one starts as the mean of the nearest old ones.

        Fine relations that take the place of a class share its probability.
        """
        model = self.restore(settings, self.describe() | {"labels": labels})
        mix = torch.from_numpy(nearest(labels, self.labels)).float()
        mix /= mix.sum(1, keepdim=True).clamp(min=1)
        classes = list(map(without_fine, labels))
        sharing = [classes.count(each) if each in self.labels else 1 for each in classes]
        tensors = self.state_dict()
        for name, tensor in tensors.items():
            if name.endswith(".label.weight"):
                tensors[name] = mix @ tensor
            elif name.endswith(".label.bias"):
                tensors[name] = mix @ tensor - torch.tensor(sharing).log()
        if settings.table != self.settings.table and isinstance(model.encoder, SmallModule):
            tensors["encoder.table"] = model.encoder.table
        model.load_state_dict(tensors)
        model.cue_weights = self.cue_weights
        return model
