"""A pretrained Hugging Face encoder, run over windows of whole sentences."""

import json
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

from rayem.core.batch import Ints
from rayem.core.errors import RayemError
from rayem.core.halving import in_halves
from rayem.decode.gpu import to_device
from rayem.models.encoder_files import ANY_ENCODER, TOKENIZER
from rayem.models.hub import fetch, unavailable
from rayem.models.neural import int8
from rayem.models.neural.encoder import Encoder
from rayem.models.neural.pieces import Pieces, Window
from rayem.models.neural.sentences import Sentences
from rayem.models.neural.settings import HUB, NeuralSettings
from rayem.models.neural.tensors import half_precision
from rayem.models.trainable import Parameters

GPU_WINDOWS = 128  # encoded together, if they fit
# Torch prefers cuDNN's attention on some cards, which compiles anew for each shape of batch.
ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


class TransformerEncoder(Encoder):
    """A word's vector is that of its first piece. The table of pieces is not trained."""

    chunk_words = 16_384

    def __init__(self, settings: NeuralSettings, model: Any, tokenizer: str) -> None:
        from tokenizers import Tokenizer

        super().__init__()
        self.model, self.width, self.quantise = model, model.config.hidden_size, settings.quantise
        self.trains_in_bfloat16 = settings.bfloat16
        self.tokenizer = Tokenizer.from_str(tokenizer)
        self.pieces = Pieces(self.tokenizer, model.config.max_position_embeddings)
        model.pooler = None
        model.get_input_embeddings().requires_grad_(False)
        self._freeze(settings.frozen_layers)
        self._trained = [tensor for tensor in model.parameters() if tensor.requires_grad]

    @classmethod
    def pretrained(cls, settings: NeuralSettings) -> Self:
        name = settings.encoder.removeprefix(HUB)
        config = pretrained_config(settings)
        folder = fetch(name, settings.encoder_revision, ANY_ENCODER)
        try:
            model = library().AutoModel.from_pretrained(folder, config=config, dtype=torch.float32)
            if (folder / TOKENIZER).exists():
                tokenizer = (folder / TOKENIZER).read_text("utf-8")
            else:
                built = library().AutoTokenizer.from_pretrained(folder)
                tokenizer = built.backend_tokenizer.to_str()
        except Exception as error:  # transformers' errors share no base class.
            raise unavailable(name, error) from None
        return cls(settings, model, tokenizer)

    @classmethod
    def described(cls, settings: NeuralSettings, description: dict[str, Any]) -> Self:
        """Its weights are left unset, for the caller to load."""
        config = library().AutoConfig.for_model(**description["config"])
        with import_module("transformers.initialization").no_init_weights():
            return cls(settings, library().AutoModel.from_config(config), description["tokenizer"])

    def describe(self) -> dict[str, Any]:
        config = json.loads(self.model.config.to_json_string(use_diff=False))
        config.pop("_name_or_path", None)
        return {"config": config, "tokenizer": self.tokenizer.to_str()}

    def learned(self, rate: float) -> list[Parameters]:
        return [Parameters(tensor, rate) for tensor in self._trained]

    def train(self, mode: bool = True) -> Self:
        """Setting every layer's mode takes milliseconds, so it is done only for a change."""
        self.training = mode
        return self if self.model.training == mode else super().train(mode)

    def speed_up(self) -> None:
        self._trained = []  # It would keep the float32 weights in memory.
        if self.quantise and self.model.device.type == "cpu" and int8.available():
            example = self.pieces.at_random(self.tokenizer.get_vocab_size())
            self.model.requires_grad_(False)
            int8.quantise(self.model, lambda: encode_padded(self.model, [example]))

    def forward(self, sentences: Sentences) -> Tensor:
        """A CPU takes a window at a time, which needs no padding."""
        windows = list(self.pieces.windows(sentences))
        if self.model.device.type != "cpu":
            return encode_in_batches(self.model, windows)
        with torch.autocast("cpu", torch.bfloat16, self.trains_in_bfloat16 and self.training):
            return torch.cat([encode_padded(self.model, [window]) for window in windows])

    def _freeze(self, layers: int) -> None:
        """The backward pass then ends above these layers, which saves most of their cost."""
        if layers:
            count = self.model.config.num_hidden_layers
            stacks = (m for m in self.model.modules() if isinstance(m, nn.ModuleList))
            stack = next((stack for stack in stacks if len(stack) == count), None)
            if stack is None or layers > count:
                raise RayemError(f"frozen_layers={layers}: this encoder has no such layers.")
            self.model.requires_grad_(False)
            stack[layers:].requires_grad_(True)


def encode_in_batches(model: Any, windows: Sequence[Window], layers: Sequence[int] = ()) -> Tensor:
    """For a GPU: windows of like length go together, and a batch that does not fit is halved.

    In training, every batch's activations stay until the backward pass, so smaller batches would
    save nothing. The M-step then halves its documents instead.
    """
    found: dict[int, Tensor] = {}

    def encode(chosen: Ints) -> None:
        batch = [windows[k] for k in chosen]
        vectors = encode_padded(model, batch, layers).split([len(each.firsts) for each in batch])
        found.update(zip(chosen.tolist(), vectors, strict=True))

    order = np.argsort([-len(window.pieces) for window in windows], kind="stable")
    for chosen in np.split(order, range(GPU_WINDOWS, len(order), GPU_WINDOWS)):
        if torch.is_grad_enabled():
            encode(chosen)
        else:
            in_halves(encode, chosen)
    return torch.cat([found[k] for k in range(len(windows))])


def encode_padded(model: Any, windows: Sequence[Window], layers: Sequence[int] = ()) -> Tensor:
    """[words, width] from one pass of the model: its output, or these layers' side by side."""
    lengths = np.array([len(window.pieces) for window in windows])
    mask = np.arange(lengths.max()) < lengths[:, None]
    ids = np.zeros(mask.shape, np.int64)
    ids[mask] = np.concatenate([window.pieces for window in windows])
    firsts = np.concatenate([k * mask.shape[1] + w.firsts for k, w in enumerate(windows)])
    send = partial(to_device, device=model.device)
    with half_precision(model.device), sdpa_kernel(ATTENTION):
        found = model(send(ids), attention_mask=send(mask), output_hidden_states=bool(layers))
    states = [found.hidden_states[number] for number in layers] or [found[0]]
    places = send(firsts)
    return torch.cat([each.flatten(0, 1).index_select(0, places) for each in states], 1).float()


def pretrained_config(settings: NeuralSettings) -> Any:
    """The model's configuration, with only the layers that are asked for."""
    name = settings.encoder.removeprefix(HUB)
    folder = fetch(name, settings.encoder_revision, ANY_ENCODER)
    try:
        config = library().AutoConfig.from_pretrained(folder)
        layers = config.num_hidden_layers
    except Exception as error:  # transformers' errors share no base class.
        raise unavailable(name, error) from None
    if config.is_encoder_decoder or getattr(config, "max_position_embeddings", 0) <= 0:
        raise RayemError(f"hf:{name} is no encoder of BERT's kind, but {config.model_type}.")
    config.num_hidden_layers = min(settings.encoder_layers or layers, layers)
    if getattr(config, "layer_types", None):
        config.layer_types = config.layer_types[: config.num_hidden_layers]
    return config


def library() -> Any:
    """transformers, which is slow to import, and talks unless it is told not to."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.set_tqdm_hook(_without_bar)
    return transformers


def _without_bar(factory: Any, arguments: Any, options: dict[str, Any]) -> Any:
    """`disable_progress_bar` would silence the hub's downloads too."""
    return factory(*arguments, **options | {"disable": True})
