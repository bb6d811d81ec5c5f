"""Pretrained encoders and word vectors: from the Hugging Face hub, a bucket, or a folder."""

import json
import logging
import os
import shutil
from pathlib import Path
from typing import TYPE_CHECKING

from rayem.core.errors import RayemError
from rayem.core.text import first_line
from rayem.storage.location import find, locate

if TYPE_CHECKING:
    from torch import Tensor

HUB = "hf:"
MIRROR = "RAYEM_ENCODERS"  # names a folder or bucket that holds each encoder under its name
_FILES = ["config.json", "model.safetensors", "tokenizer.json"]
_TABLES = (
    *("word_embeddings.weight", "tok_embeddings.weight", "embed_tokens.weight"),
    *("wte.weight", "shared.weight"),
)

log = logging.getLogger(__name__)


def fetch(name: str, revision: str | None) -> Path:
    """The folder that holds the encoder's files. Each machine downloads them once."""
    if Path(name).is_dir():
        return Path(name)
    from huggingface_hub import snapshot_download, try_to_load_from_cache
    from rich.filesize import decimal

    try:
        cached = [try_to_load_from_cache(name, file, revision=revision) for file in _FILES]
        if all(isinstance(path, str) for path in cached):
            return Path(str(cached[0])).parent
        if mirror := os.environ.get(MIRROR):
            return _copied(f"{mirror.rstrip('/')}/{name}", f"{name}/{revision or 'main'}")
        files = snapshot_download(name, revision=revision, allow_patterns=_FILES, dry_run=True)
        size = decimal(sum(file.file_size or 0 for file in files if file.will_download))
        log.warning("Downloading the encoder %s: %s, once for this machine.", name, size)
        return Path(snapshot_download(name, revision=revision, allow_patterns=_FILES))
    except RayemError:
        raise
    except Exception as error:  # The hub's errors share no base class.
        pinned = f" --revision {revision}" if revision else ""
        raise RayemError(
            f"The encoder {name} is not on this machine, and cannot be downloaded "
            f"({type(error).__name__}). On another machine, run `hf download {name} "
            f"{' '.join(_FILES)}{pinned} --local-dir DIR/{name}`. Copy DIR here or to a bucket, "
            f"and name it in {MIRROR}."
        ) from None


def _copied(source: str, key: str) -> Path:
    """A folder is read in place. A bucket's files are copied to this machine's cache."""
    from filelock import FileLock
    from huggingface_hub import constants

    local = not source.startswith("s3://")
    folder = Path(locate(source).uri) if local else Path(constants.HF_HOME, "rayem", key)
    if all((folder / file).exists() for file in _FILES):
        return folder
    if missing := set(_FILES) - {entry.name for entry in find(source)}:
        raise RayemError(f"{MIRROR} is set, but {source} lacks {', '.join(sorted(missing))}.")
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        for file in (file for file in _FILES if not (folder / file).exists()):
            with (locate(source) / file).open() as stream, (folder / ".part").open("wb") as copy:
                shutil.copyfileobj(stream, copy, 1 << 24)
            (folder / ".part").rename(folder / file)
    return folder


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
    reason = first_line(error)
    return RayemError(f"hf:{name} cannot be loaded: {reason} A local folder works too: hf:PATH.")
