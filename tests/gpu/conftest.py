"""Without a GPU these tests run the same code on the CPU, or are skipped."""

import os

import pytest
import torch

if not torch.cuda.is_available():
    os.environ["TRITON_INTERPRET"] = "1"


@pytest.fixture
def device():
    return "cuda" if torch.cuda.is_available() else "cpu"


@pytest.fixture
def cuda(device):
    if device != "cuda":
        pytest.skip("no GPU")
    return device
