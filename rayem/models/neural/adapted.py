"""A frozen pretrained encoder with low-rank adapters. Only the adapters are trained and stored.

The encoder's own weights are loaded when it first reads text, so a process that only holds,
copies or updates the model never needs them.
"""

import json
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from rayem.models.neural import int8
from rayem.models.neural.encoder import Encoder
from rayem.models.neural.pieces import Pieces, Window
from rayem.models.neural.sentences import Sentences
from rayem.models.neural.settings import HUB, NeuralSettings
from rayem.models.trainable import Parameters

ADAPTER_SCALE = 2  # multiplies what an adapter adds to its layer's output
KEPT_WINDOWS = 1500  # Training keeps what the frozen layers made of so many: 1 GB for XLM-R large.


class AdaptedEncoder(Encoder):
    """A word's vector is that of the piece in which it begins."""

    chunk_words = 16_384

    def __init__(self, settings: NeuralSettings, config: dict[str, Any]) -> None:
        import transformers

        super().__init__()
        self.settings, self._described = settings, config
        self.config = transformers.AutoConfig.for_model(**config)
        self.width, self._merge = self.config.hidden_size, False
        with torch.device("meta"):
            shapes = self._with_adapters(transformers.AutoModel.from_config(self.config))
        self.adapters = nn.ParameterDict()
        for name, shape in shapes.named_parameters():
            if shape.requires_grad:
                tensor = torch.zeros(shape.shape)
                if "lora_A" in name:
                    nn.init.kaiming_uniform_(tensor, 5**0.5)
                self.adapters[_stored_name(name)] = nn.Parameter(tensor)
        self._kept_lower = lru_cache(KEPT_WINDOWS)(lambda pieces: self._lower(pieces).half())

    @classmethod
    def pretrained(cls, settings: NeuralSettings) -> Self:
        import transformers

        name = settings.encoder.removeprefix(HUB)
        config = transformers.AutoConfig.from_pretrained(name, revision=settings.encoder_revision)
        config.num_hidden_layers = settings.encoder_layers
        described = json.loads(config.to_json_string(use_diff=False))
        described.pop("_name_or_path", None)
        return cls(settings, described)

    def describe(self) -> dict[str, Any]:
        return {"config": self._described}

    def learned(self, rate: float) -> list[Parameters]:
        return [Parameters(tensor, rate) for tensor in self.adapters.values()]

    def speed_up(self) -> None:
        self._merge = True

    def forward(self, sentences: Sentences) -> Tensor:
        model, vectors = self._model, []
        for window in self._pieces.windows(sentences):
            lower = self._lower if self._merge else self._kept_lower
            states = _through(model.encoder.layer[self.settings.frozen_layers :], lower(window.pieces).float())
            vectors.append(states[0, window.firsts])
        return torch.cat(vectors)

    @torch.no_grad()
    def _lower(self, pieces: tuple[int, ...]) -> Tensor:
        model = self._model
        states = model.embeddings(torch.tensor([pieces]))
        return _through(model.encoder.layer[: self.settings.frozen_layers], states)

    @cached_property
    def _pieces(self) -> Pieces:
        import transformers

        name = self.settings.encoder.removeprefix(HUB)
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, revision=self.settings.encoder_revision)
        return Pieces(tokenizer.backend_tokenizer, self.config.max_position_embeddings)

    @cached_property
    def _model(self) -> Any:
        import transformers
        from peft.tuners.lora import LoraLayer

        name = self.settings.encoder.removeprefix(HUB)
        model = transformers.AutoModel.from_pretrained(
            name, revision=self.settings.encoder_revision, config=self.config, dtype=torch.float32, add_pooling_layer=False
        )
        model = self._with_adapters(model).eval()
        names = [name for name, tensor in model.named_parameters() if tensor.requires_grad]
        own = {name: self.adapters[_stored_name(name)] for name in names}
        model.load_state_dict(own, strict=False, assign=True)
        if self._merge:
            for name, layer in list(model.named_modules()):
                if isinstance(layer, LoraLayer):
                    layer.merge()
                    model.set_submodule(name, layer.get_base_layer())
        if self.settings.quantise and int8.available():
            # Random pieces show which columns are large, and favour no language.
            pieces = np.random.default_rng(0).integers(self.config.vocab_size, size=128)
            example = self._pieces.window_of(pieces.tolist(), np.zeros(0, int)).pieces
            int8.quantise(model, lambda: model(torch.tensor([example])))
        return model

    def _with_adapters(self, model: Any) -> Any:
        import peft

        upper = "|".join(map(str, range(self.settings.frozen_layers, len(model.encoder.layer))))
        rank = self.settings.adapter_rank
        config = peft.LoraConfig(
            r=rank,
            lora_alpha=ADAPTER_SCALE * rank,
            target_modules=rf"encoder\.layer\.({upper})\..*\.(query|key|value|dense)",
        )
        return peft.inject_adapter_in_model(config, model)


def _stored_name(name: str) -> str:
    return name.removeprefix("encoder.").removesuffix(".default.weight").replace(".", "/")


def _through(layers: Sequence[nn.Module], states: Tensor) -> Tensor:
    for layer in layers:
        states = layer(states)
    return states
