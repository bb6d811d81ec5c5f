"""A model as the bytes of its two files, which hold all that it needs to parse."""

import json
from dataclasses import asdict
from hashlib import sha256

import safetensors.torch
import torch

from rayem.core.errors import RayemError
from rayem.models.paper.features import Labels
from rayem.models.paper.network import Model
from rayem.models.paper.settings import ModelSettings
from rayem.models.paper.vectors import WordVectors

FORMAT = 1
Files = dict[str, bytes]


def to_files(model: Model) -> Files:
    tensors = {name: tensor.cpu().clone() for name, tensor in model.state_dict().items()}
    weights = safetensors.torch.save(tensors)
    description = {
        "format": FORMAT,
        "sha256": sha256(weights).hexdigest(),
        "settings": model.settings.model_dump(include=set(ModelSettings.model_fields)),
        "provenance": model.provenance,
        "labels": asdict(model.labels),
        "lexicon": model.lexicon,
    }
    return {"model.safetensors": weights, "model.json": json.dumps(description, indent=1).encode()}


def from_files(files: Files, source: str = "the model") -> Model:
    try:
        description = json.loads(files["model.json"])
        if description["format"] > FORMAT:
            raise RayemError(f"{source} was saved by a later rayem: upgrade to read it.")
        if sha256(files["model.safetensors"]).hexdigest() != description["sha256"]:
            raise ValueError("model.safetensors does not match its checksum")
        tensors = safetensors.torch.load(files["model.safetensors"])
        with torch.random.fork_rng([]):  # loading leaves the caller's random numbers alone
            model = Model(
                ModelSettings(**description["settings"]),
                Labels(**description["labels"]),
                WordVectors(tensors["features.vectors.table"], description["lexicon"]),
            )
        model.load_state_dict(tensors)
        model.provenance = description["provenance"]
    except (ValueError, KeyError, TypeError) as error:
        raise RayemError(f"{source} is damaged: {error}") from None
    return model.eval()
