"""Word vectors from the Hugging Face hub, or from a folder in its layout."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from rayem.core.errors import RayemError

if TYPE_CHECKING:
    from torch import Tensor

HUB = "hf:"
_TABLES = ("word_embeddings.weight", "embed_tokens.weight", "wte.weight", "shared.weight")


def word_pieces(name: str) -> tuple["Tensor", str]:
    """A model's input embeddings, and its tokenizer as JSON."""
    from huggingface_hub import hf_hub_download
    from safetensors import safe_open

    try:
        tokenizer, weights = (
            Path(name, file) if Path(name).is_dir() else Path(hf_hub_download(name, file))
            for file in ("tokenizer.json", "model.safetensors")
        )
        lexicon = json.loads(tokenizer.read_bytes()) | {"padding": None, "truncation": None}
        with safe_open(weights, "pt") as tensors:
            keys = tensors.keys()
            table = tensors.get_tensor(next(key for key in keys if key.endswith(_TABLES))).float()
    except StopIteration:
        raise RayemError(f"hf:{name}: found no embedding table in it.") from None
    except Exception as error:  # The hub's errors share no base class.
        raise unavailable(name, error) from None
    return table, json.dumps(lexicon)


def unavailable(name: str, error: Exception) -> RayemError:
    reason = str(error).strip().partition("\n")[0]
    return RayemError(f"hf:{name} cannot be loaded: {reason} A local folder works too: hf:PATH.")
