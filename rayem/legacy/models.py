"""Models of earlier formats: their `model.json`, as today's format would have it."""

import json
from importlib.resources import files
from typing import Any

from rayem.core.languages import base_language

# The families that only earlier releases made: the parser, and the class of its settings.
FAMILIES = {
    "guided": (
        "rayem.legacy.guided.network:GuidedParser",
        "rayem.legacy.guided.network:GuidedSettings",
    ),
    "word-windows": (
        "rayem.legacy.word_windows:WordWindowsParser",
        "rayem.models.neural.settings:NeuralSettings",
    ),
}


def upgraded(description: dict[str, Any]) -> dict[str, Any]:
    if (format := description["format"]) > 3:
        return description
    settings = description["settings"]
    if format < 2:  # It named no family, and held no cue weights.
        name = "guided" if settings["guide_bonus"] or settings["parser_free"] else "paper"
        weights = json.loads((files("rayem") / "models/prior/weights-1.json").read_bytes())
        description = description | {"family": name, "cue_weights": weights}
    if format < 3:  # It named only its annotator's language.
        lang = description["provenance"].get("lang")
        description = {"languages": [base_language(lang)] if lang else None} | description
    if description["family"] == "neural":
        if settings.get("heads", 1) > 1:  # Several heads were always decoded at this temperature.
            description = description | {"settings": settings | {"temperature": 2.0}}
        if settings["encoder"] != "small" and not settings.get("adapter_rank"):
            description = description | {"family": "word-windows"}
    return description
