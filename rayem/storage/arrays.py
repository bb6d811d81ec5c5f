"""Arrays with a JSON note and a checksum, in one safetensors file. No pickle is ever loaded."""

import json
from hashlib import sha256
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from rayem.core.errors import RayemError
from rayem.storage.location import Location

Arrays = dict[str, NDArray[Any]]


class DamagedError(RayemError):
    """A stored file is not what was written."""


def save_arrays(file: Location, arrays: Arrays, note: Any) -> None:
    arrays = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    arrays["note"] = np.frombuffer(json.dumps(note).encode(), np.uint8)
    file.write(safetensors.numpy.save(arrays | {"sha256": _checksum(arrays)}))


def load_arrays(file: Location) -> tuple[Arrays, Any]:
    try:
        arrays = safetensors.numpy.load(file.read())
        if not np.array_equal(arrays.pop("sha256"), _checksum(arrays)):
            raise DamagedError(f"{file} is damaged: its checksum differs.")
    except (safetensors.SafetensorError, KeyError):
        raise DamagedError(f"{file} is damaged: it cannot be read.") from None
    return arrays, json.loads(arrays.pop("note").tobytes())


def _checksum(arrays: Arrays) -> NDArray[np.uint8]:
    digest = sha256()
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype} {array.shape}".encode())
        digest.update(array.data)
    return np.frombuffer(digest.digest(), np.uint8)
