"""A frozen pretrained encoder with low-rank adapters. Only the adapters are trained and stored.

The encoder's own weights are loaded when it first reads text, so a process that only holds,
copies or updates the model never needs them.
"""

import json
from functools import cached_property, lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Any, Self

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from rayem.core.batch import Ints
from rayem.core.errors import UsageError
from rayem.models.hub import HUB, fetch
from rayem.models.neural import int8
from rayem.models.neural.encoder import Encoder
from rayem.models.neural.kept_vectors import KeptVectors
from rayem.models.neural.pieces import Pieces, Window
from rayem.models.neural.sentences import Sentences
from rayem.models.neural.settings import NeuralSettings
from rayem.models.neural.transformer import encode_in_batches, library
from rayem.models.trainable import Parameters
from rayem.storage.location import Location

ARCHITECTURES = ("bert", "camembert", "roberta", "xlm-roberta")
ADAPTER_SCALE = 2  # multiplies what an adapter adds to its layer's output
KEPT_WINDOWS = 1500  # Training keeps what the frozen layers made of so many: 1 GB for XLM-R large.


class AdaptedEncoder(Encoder):
    """A word's vector is that of the piece in which it begins, at one layer for each head."""

    chunk_words = 16_384

    def __init__(
        self, settings: NeuralSettings, config: dict[str, Any], revision: str | None = None
    ) -> None:
        super().__init__()
        self.settings, self._described = settings, {"config": config, "revision": revision}
        self.config = library().AutoConfig.for_model(**config)
        self.width = settings.heads * self.config.hidden_size
        self._merged, top = not settings.train_adapters, self.config.num_hidden_layers
        self._kept: KeptVectors | None = None
        step = (top - settings.frozen_layers) // settings.heads
        self._read = [top - k * step for k in range(settings.heads)]  # layers, counted from 1
        with torch.device("meta"):
            shapes = self._with_adapters(library().AutoModel.from_config(self.config))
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
        """New adapters, pinned to the encoder's present revision."""
        folder = fetch(settings.encoder.removeprefix(HUB), settings.encoder_revision)
        config = library().AutoConfig.from_pretrained(folder)
        if config.model_type not in ARCHITECTURES:
            kinds = ", ".join(ARCHITECTURES)
            raise UsageError(f"{settings.encoder}: adapters need an encoder of the kinds {kinds}.")
        layers = min(settings.encoder_layers or config.num_hidden_layers, config.num_hidden_layers)
        if settings.frozen_layers >= layers:
            raise UsageError(f"frozen_layers must be below the encoder's {layers} layers.")
        config.num_hidden_layers = layers
        described = json.loads(config.to_json_string(use_diff=False))
        described.pop("_name_or_path", None)
        from_hub = folder.parent.name == "snapshots"
        return cls(settings, described, folder.name if from_hub else settings.encoder_revision)

    def describe(self) -> dict[str, Any]:
        return self._described

    def learned(self, rate: float) -> list[Parameters]:
        trained = self.adapters.values() if self.settings.train_adapters else ()
        return [Parameters(tensor, rate) for tensor in trained]

    def keep_vectors_in(self, folder: Location) -> None:
        """Each encoder has a folder of its own there, named by all that its vectors depend on."""
        if not self.settings.train_adapters:
            made = [self.settings.encoder, self._described, self._read, self.settings.quantise]
            digest = sha256(json.dumps(made, sort_keys=True).encode())
            for _, tensor in sorted(self.adapters.items()):
                digest.update(tensor.detach().cpu().numpy().tobytes())
            self._kept = KeptVectors(folder / digest.hexdigest()[:16])

    def read_ahead(self, sentences: Sentences) -> None:
        if self._kept:
            for chunk in sentences.chunks(self.chunk_words, whole_documents=True):
                self._kept.add(list(self._pieces.windows(chunk)), self._encode)

    def speed_up(self) -> None:
        self._merged = True

    def forward(self, sentences: Sentences) -> Tensor:
        windows = list(self._pieces.windows(sentences))
        if self._kept:
            return self._kept.of(windows, self._encode).to(next(self.parameters()).device)
        with torch.set_grad_enabled(torch.is_grad_enabled() and not self._merged):
            return self._encode(windows)

    def _encode(self, windows: list[Window]) -> Tensor:
        """A CPU takes one window at a time, which needs no padding."""
        if self._model.device.type != "cpu":
            return encode_in_batches(self._model, windows, self._read)
        lower = self._lower if self._merged else self._kept_lower
        return torch.cat([self._upper(lower(w.pieces).float(), w.firsts) for w in windows])

    @torch.no_grad()
    def _lower(self, pieces: tuple[int, ...]) -> Tensor:
        model = self._model
        states = model.embeddings(torch.tensor([pieces]))
        for layer in model.encoder.layer[: self.settings.frozen_layers]:
            states = layer(states)
        return states

    def _upper(self, states: Tensor, firsts: Ints) -> Tensor:
        frozen, vectors = self.settings.frozen_layers, {}
        for number, layer in enumerate(self._model.encoder.layer[frozen:], frozen + 1):
            states = layer(states)
            if number in self._read:
                vectors[number] = states[0, firsts]
        return torch.cat([vectors[number] for number in self._read], 1)

    @cached_property
    def _folder(self) -> Path:
        return fetch(self.settings.encoder.removeprefix(HUB), self.describe()["revision"])

    @cached_property
    def _pieces(self) -> Pieces:
        tokenizer = Tokenizer.from_file(str(self._folder / "tokenizer.json"))
        return Pieces(tokenizer, self.config.max_position_embeddings)

    @cached_property
    @torch.inference_mode(False)
    @torch.no_grad()
    def _model(self) -> Any:
        from peft.tuners.lora import LoraLayer

        device = next(self.parameters()).device
        with torch.random.fork_rng([]):  # Loading must not change what dropout draws next.
            model = library().AutoModel.from_pretrained(
                self._folder, config=self.config, dtype=torch.float32, add_pooling_layer=False
            )
            model = self._with_adapters(model).to(device).eval()
        names = [name for name, tensor in model.named_parameters() if tensor.requires_grad]
        own = {name: self.adapters[_stored_name(name)] for name in names}
        model.load_state_dict(own, strict=False, assign=True)
        if self._merged:
            for name, layer in list(model.named_modules()):
                if isinstance(layer, LoraLayer):
                    layer.merge(safe_merge=True)
                    model.set_submodule(name, layer.get_base_layer())
        if self.settings.quantise and device.type == "cpu" and int8.available():
            example = self._pieces.at_random(self.config.vocab_size).pieces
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
