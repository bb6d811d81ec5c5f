"""What all code for a GPU needs: copies that do not wait, and whether Triton can run."""

import os
import sysconfig
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from shutil import which

import numpy as np
import torch
from torch import Tensor


@cache
def has_triton() -> bool:
    """Triton builds its launchers with a C compiler and `Python.h`, which a slim image lacks."""
    compiler = os.environ.get("CC") or which("gcc") or which("clang")
    header = Path(sysconfig.get_config_var("INCLUDEPY"), "Python.h")
    return bool(find_spec("triton") and compiler and header.exists())


def to_device(values: np.ndarray, device: torch.device) -> Tensor:
    """A plain copy waits for the card's queued work, and for its other workers' turns.

    One from page-locked memory only joins the queue.
    """
    tensor = torch.as_tensor(values)
    return tensor if device.type == "cpu" else tensor.pin_memory().to(device, non_blocking=True)
