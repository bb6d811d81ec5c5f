"""Small inputs for whole jobs, and their outputs read back."""

import json

from rayem.storage.location import find, locate
from tests import synthetic
from tests.tiny_models import SMALL

TINY = SMALL | {"negatives": 4, "init_epochs": 1}


def flags(settings):
    return [f"--set={key}={value}" for key, value in settings.items()]


def write_documents(folder, count, first=0, edus=12):
    for seed in range(first, first + count):
        document = synthetic.document(2 + seed * 7 % edus, seed)
        (locate(folder) / f"{document.id}.conllu").write(synthetic.conllu(document).encode())
    return folder


def trees(out):
    """Every line of an output, in order."""
    return [
        json.loads(line) for entry in find(out) for line in locate(entry.uri).read().splitlines()
    ]


def rejected(out):
    return [json.loads(line) for line in (locate(out) / "_rejected.jsonl").read().splitlines()]


def weights(run):
    return (locate(run) / "model/model.safetensors").read()


def count(out, below):
    return sum(1 for _ in find(locate(out) / below))


def interrupt(monkeypatch, *updates):
    """Ctrl-C comes at these updates, which are counted from 0 over all the runs that follow."""
    from rayem.training.trainer import Trainer  # It brings torch, which most tests do without.

    step, steps = Trainer._step, iter(range(100))

    def failing(*arguments):
        if next(steps) in updates:
            raise KeyboardInterrupt
        return step(*arguments)

    monkeypatch.setattr(Trainer, "_step", failing)
