"""Pretrained encoders and word vectors: from the Hugging Face hub, a bucket, or a folder."""

import json
import logging
import os
import shutil
from pathlib import Path
from typing import TYPE_CHECKING

from safetensors import safe_open

from rayem.core import retry
from rayem.core.errors import RayemError
from rayem.core.text import first_line
from rayem.models.encoder_files import ENCODER, TOKENIZER, WEIGHTS, WORD_PIECES, Wanted, is_whole
from rayem.storage.location import find, locate

if TYPE_CHECKING:
    from torch import Tensor

HUB = "hf:"
MIRROR = "RAYEM_ENCODERS"  # names a folder or bucket that holds each encoder under its name
_TABLES = (
    *("word_embeddings.weight", "tok_embeddings.weight", "embed_tokens.weight"),
    *("wte.weight", "shared.weight"),
)

log = logging.getLogger(__name__)


def fetch(name: str, revision: str | None, wanted: Wanted = ENCODER) -> Path:
    """A folder that holds the wanted files, whole. Each machine downloads them once."""
    if Path(name).is_dir():
        return wanted.check(Path(name), name)
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    try:
        last = try_to_load_from_cache(name, wanted.files[-1], revision=revision)
    except HFValidationError:
        raise RayemError(f"{HUB}{name} is neither a folder nor the name of a model.") from None
    if isinstance(last, str) and wanted.are_in(Path(last).parent):
        return Path(last).parent
    if mirror := os.environ.get(MIRROR):
        return _copied(f"{mirror.rstrip('/')}/{name}", f"{name}/{revision or 'main'}", wanted)
    return wanted.check(_Download(name, revision, wanted).run(), HUB + name)


def word_pieces(name: str, revision: str | None = None) -> tuple["Tensor", str]:
    """A model's input embeddings, and its tokenizer as JSON."""
    folder = fetch(name, revision, WORD_PIECES)
    lexicon = json.loads((folder / TOKENIZER).read_bytes()) | {"padding": None, "truncation": None}
    with safe_open(folder / WEIGHTS, "pt") as tensors:
        for key in tensors.keys():  # noqa: SIM118 (it is no dictionary)
            if key.endswith(_TABLES):
                return tensors.get_tensor(key).float(), json.dumps(lexicon)
    raise RayemError(f"{HUB}{name}: found no embedding table in it.")


def unavailable(name: str, error: Exception) -> RayemError:
    """For files that are whole, but from which transformers can make no model."""
    return RayemError(f"{HUB}{name} cannot be loaded: {first_line(error)}")


def _copied(source: str, key: str, wanted: Wanted) -> Path:
    """A folder is read in place. A bucket's files are copied to this machine's cache."""
    from filelock import FileLock
    from huggingface_hub import constants

    place = f"{MIRROR} is set, but {source}"
    if not source.startswith("s3://"):
        return wanted.check(Path(locate(source).uri), place)
    folder = Path(constants.HF_HOME, "rayem", key)
    if wanted.are_in(folder):
        return folder
    files = wanted.among([entry.name for entry in find(source)], place)
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        for file in (file for file in files if not is_whole(folder / file)):
            with (locate(source) / file).open() as stream, (folder / ".part").open("wb") as copy:
                shutil.copyfileobj(stream, copy, 1 << 24)
            (folder / ".part").rename(folder / file)
    return wanted.check(folder, place)


class _Download:
    """The hub's library gives up at a server's first error, which must not end a large job."""

    def __init__(self, name: str, revision: str | None, wanted: Wanted) -> None:
        self._name, self._revision, self._wanted = name, revision, wanted
        self._answered = retry.driver_made_contact.is_set()
        self._said_waiting = False

    def run(self) -> Path:
        from rich.filesize import decimal

        trying = retry.retrying(self._may_pass, lambda: self._answered)
        try:
            sizes = trying(self._sizes)
            size = decimal(sum(sizes.values()))
            log.warning("Downloading the encoder %s: %s, once for this machine.", self._name, size)
            return [trying(self._get, file) for file in sizes][-1].parent
        except RayemError:
            raise
        except Exception as error:  # The hub's errors share no base class.
            raise self._explained(error) from None

    def _sizes(self) -> dict[str, int]:
        """The files to download. That one is lacking is found out before any is downloaded."""
        from huggingface_hub import get_hf_file_metadata, hf_hub_url, list_repo_files
        from huggingface_hub.errors import RemoteEntryNotFoundError

        def size(file: str) -> int:
            found = get_hf_file_metadata(hf_hub_url(self._name, file, revision=self._revision))
            self._answered = True
            return found.size or 0

        try:
            return {file: size(file) for file in self._wanted.files}
        except RemoteEntryNotFoundError:
            present = list_repo_files(self._name, revision=self._revision)
            return {file: size(file) for file in self._wanted.among(present, HUB + self._name)}

    def _get(self, file: str) -> Path:
        from huggingface_hub import hf_hub_download

        path = Path(hf_hub_download(self._name, file, revision=self._revision))
        if not is_whole(path):
            hf_hub_download(self._name, file, revision=self._revision, force_download=True)
        return path

    def _may_pass(self, error: BaseException) -> bool:
        """Whether the trouble is with the server or the network, so that waiting can help."""
        from huggingface_hub.errors import FileMetadataError, OfflineModeIsEnabled

        status = _status(error)
        on_this_machine = isinstance(error, OSError) and error.errno is not None
        final = isinstance(error, RayemError | OfflineModeIsEnabled | FileMetadataError)
        if final or on_this_machine or not isinstance(error, Exception):
            return False
        if status and status < 500 and status not in (408, 429):
            return False
        self._answered |= bool(status)
        if self._answered and not self._said_waiting:
            self._said_waiting = True
            log.warning(
                "The download of %s failed (%s). Trying again for up to %d minutes.",
                *(self._name, _cause(error), retry.OUTAGE // 60),
            )
        return True

    def _explained(self, error: Exception) -> RayemError:
        name, pinned = self._name, f" --revision {self._revision}" if self._revision else ""
        start = f"The encoder {name} is not on this machine, and cannot be downloaded"
        if _status(error) in (401, 404):
            return RayemError(
                f"{start}: the hub has no such model{' or revision' * bool(pinned)}. "
                "Check the name. A private or gated model needs HF_TOKEN on every machine."
            )
        files = "" if TOKENIZER in self._wanted.replaceable else f" {' '.join(self._wanted.files)}"
        return RayemError(
            f"{start} ({_cause(error)}). On another machine, run `hf download {name}{files}"
            f"{pinned} --local-dir DIR/{name}`. Copy DIR here or to a bucket, and name it in "
            f"{MIRROR}."
        )


def _status(error: BaseException) -> int | None:
    """The HTTP status behind an error, which the library may have wrapped in another."""
    response = getattr(error, "response", None) or getattr(error.__cause__, "response", None)
    return getattr(response, "status_code", None)


def _cause(error: BaseException) -> str:
    from huggingface_hub import constants

    if constants.HF_HUB_OFFLINE:
        return "HF_HUB_OFFLINE is set"
    status = _status(error)
    return f"the hub answers {status}" if status else first_line(error).rstrip(".")
