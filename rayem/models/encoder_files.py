"""Which files make up a pretrained encoder, and whether those in a folder are whole."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fnmatch import filter as matching
from pathlib import Path

from safetensors import SafetensorError, safe_open

from rayem.core.errors import RayemError

TOKENIZER, WEIGHTS, CONFIG = "tokenizer.json", "model.safetensors", "config.json"
# What transformers reads when a file is absent: any file that matches the first pattern of a
# group, with those that match the group's other patterns.
_TOKENIZER_SETTINGS = ("merges.txt", "bpe.codes", "*token*.json")
_STAND_INS: dict[str, list[tuple[str, ...]]] = {
    TOKENIZER: [
        ("vocab.*", "*.model", *_TOKENIZER_SETTINGS),
        ("*.model", *_TOKENIZER_SETTINGS),
    ],
    WEIGHTS: [
        ("model-*.safetensors", "model.safetensors.index.json"),
        ("pytorch_model*.bin", "pytorch_model.bin.index.json"),
    ],
}


@dataclass(frozen=True)
class Wanted:
    """The files that a caller reads. They are fetched in this order."""

    files: Sequence[str]
    replaceable: Collection[str] = ()  # those for which it also reads an older or a split form

    def among(self, present: Collection[str], place: object) -> list[str]:
        """The files to take from a place that has these. One that is lacking is an error."""
        found = {file: self._serving_as(file, present) for file in self.files}
        if lacking := [file for file in self.files if not found[file]]:
            raise RayemError(f"{place} lacks {' and '.join(lacking)}.")
        return [name for names in found.values() for name in names]

    def check(self, folder: Path, place: object) -> Path:
        """The folder, if all is there and whole. `place` is where its files came from."""
        for file in self.among([path.name for path in folder.glob("*") if path.is_file()], place):
            if not is_whole(folder / file):
                raise RayemError(f"{place}/{file} is cut off or damaged. Fetch it again.")
        return folder

    def are_in(self, folder: Path) -> bool:
        try:
            return bool(self.check(folder, folder))
        except RayemError:
            return False

    def _serving_as(self, file: str, present: Collection[str]) -> list[str]:
        top = [name for name in present if "/" not in name]
        for group in [(file,), *(_STAND_INS[file] if file in self.replaceable else ())]:
            if matching(top, group[0]):
                return sorted({name for pattern in group for name in matching(top, pattern)})
        return []


# The configuration comes last, so a download that was interrupted never looks complete.
ENCODER = Wanted((TOKENIZER, WEIGHTS, CONFIG), replaceable=[WEIGHTS])
ANY_ENCODER = Wanted(ENCODER.files, replaceable=[TOKENIZER, WEIGHTS])
WORD_PIECES = Wanted((TOKENIZER, WEIGHTS))


def is_whole(file: Path) -> bool:
    """safetensors compares a file's length with its header, and reads no weights for that."""
    try:
        if file.suffix == ".json":
            json.loads(file.read_bytes())
        elif file.suffix == ".safetensors":
            safe_open(file, "numpy")
    except (FileNotFoundError, ValueError, SafetensorError):
        return False
    return file.exists()
