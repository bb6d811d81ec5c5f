"""A frozen encoder's word vectors, stored so that training encodes each text only once."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from hashlib import blake2b

import numpy as np
import torch
from torch import Tensor

from rayem.models.neural.pieces import Window
from rayem.storage.arrays import DamagedError, load_arrays, save_arrays
from rayem.storage.location import Location


@dataclass(frozen=True)
class KeptVectors:
    """A file for each window, named by its content, so workers and later runs can share them."""

    folder: Location  # of one encoder's vectors

    def of(self, windows: list[Window], encode: Callable[[list[Window]], Tensor]) -> Tensor:
        """[words, width] on the CPU. They are rounded to float16, whether new or stored."""
        found: dict[int, np.ndarray] = {}
        for k, window in enumerate(windows):
            with suppress(FileNotFoundError, DamagedError):
                found[k] = load_arrays(self._file(window))[0]["vectors"]
        if new := [k for k in range(len(windows)) if k not in found]:
            with torch.no_grad():
                vectors = encode([windows[k] for k in new]).half().cpu()
            parts = vectors.split([len(windows[k].firsts) for k in new])
            for k, own in zip(new, parts, strict=True):
                found[k] = own.numpy()
                save_arrays(self._file(windows[k]), {"vectors": found[k]}, None)
        return torch.from_numpy(np.concatenate([found[k] for k in range(len(windows))])).float()

    def add(self, windows: list[Window], encode: Callable[[list[Window]], Tensor]) -> None:
        """Store the vectors of the windows that have none. Stored ones are not read."""
        if new := [window for window in windows if not self._file(window).exists()]:
            self.of(new, encode)

    def _file(self, window: Window) -> Location:
        content = np.array([*window.pieces, -1, *window.firsts], "<i4").tobytes()
        return self.folder / f"{blake2b(content, digest_size=16).hexdigest()}.safetensors"
