"""Copying arrays to a GPU without waiting for it."""

import numpy as np
import torch
from torch import Tensor


def to_device(values: np.ndarray, device: torch.device) -> Tensor:
    """A plain copy waits for the card's queued work, and for its other workers' turns.

    One from page-locked memory only joins the queue.
    """
    tensor = torch.as_tensor(values)
    return tensor if device.type == "cpu" else tensor.pin_memory().to(device, non_blocking=True)
