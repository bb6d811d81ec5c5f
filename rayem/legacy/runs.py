"""A run that formats 1 to 3 began, as a run of today: it gets the plan that those did not store."""

import logging
from collections.abc import Collection, Mapping
from typing import Any

from rayem.core.errors import UsageError
from rayem.legacy.outputs import settings_of
from rayem.storage.interface import Location
from rayem.storage.run import Run

# What a run's manifest lists beside its recipe's settings.
_IDENTITY = {"family", "teachers", "start", "initial trees", "dev", "dev_split"}
_IDENTITY |= {"max_words", "max_hours"}
# The keys of the recipes `guided` and `parser-free`, which a run of `paper` listed too, and `lead`.
_RETIRED = {"guide_bonus", "guide_reach", "topic_width", "topic_weight", "vector_weight", "lead"}
_RETIRED |= {"syntax_weight", "layout_weight", "parser_free", "segmenter_width"}
_SHARDS, _EXCLUDED, _HELD_OUT_NUMBERS = "_shards.json", "_excluded.json", 10**9

log = logging.getLogger(__name__)


def as_begun(
    manifest: Mapping[str, Any] | None, now: Mapping[str, Any], typed: Collection[str]
) -> dict[str, Any]:
    """The run's identity. A setting that is not `typed` keeps the value that it began with."""
    if not manifest or not _is_earlier(manifest):
        return dict(now)
    stored = settings_of(manifest, now)
    if stored.get("guide_bonus") or stored.get("parser_free"):
        raise UsageError(
            "The run in --out cannot go on, since the recipes guided and parser-free are retired. "
            "Its model still parses. To train without a trained model, use --teacher prior."
        )
    asked = {*_IDENTITY, *typed, "encoder"}  # The encoder tells the neural recipes apart.
    return dict(now) | {key: value for key, value in stored.items() if key not in asked}


def upgrade(
    folder: Location, manifest: Mapping[str, Any], recipe: str, typed: Collection[str]
) -> None:
    """Store the run's plan, unless it has one or had not yet chosen its documents."""
    run = Run(folder)
    if not _is_earlier(manifest) or run.plan.exists() or not (folder / _SHARDS).exists():
        return
    stored, fitting = settings_of(manifest, {}), manifest.get("fitting") or {}
    settings = _settings(stored, fitting.get("settings", {}), typed)
    settings["epochs"] = manifest.get("epochs") or settings.get("epochs", 1)
    if stored.get("lead") and not manifest.get("history"):
        log.warning("The setting lead is retired, so the rest of the text is labelled without it.")
    if manifest["format"] == 1:  # Its E-steps stored no EDUs or labels, so the last is done again.
        (folder / "trees").clear()
    summary, teachers = run.given_trees / "summary.json", stored.get("teachers") or []
    given = summary.read_json() if summary.exists() else None
    unlabelled, longest = not given or given["missing"] > 0, settings["max_training_edus"]
    shards = _shards(folder, 0, longest)
    budget = stored.get("max_words") or stored.get("max_hours")
    run.plan.write_json(
        {
            "recipe": {"name": recipe, "settings": settings},
            "has_teachers": unlabelled and any(each != "self" for each in teachers),
            "teaches_itself": unlabelled and "self" in teachers,
            "given": given,
            "start": fitting.get("start") or stored.get("start"),
            # A packaged start was known by its name, and this release brings other weights.
            "start_identity": None if settings.get("word_vectors") else stored.get("start"),
            "shards": shards,
            "held_out": _shards(run.held_out, _HELD_OUT_NUMBERS, longest),
            "split_from": [] if budget else [each["stored"]["sha256"] for each in shards],
        }
    )


def _is_earlier(manifest: Mapping[str, Any]) -> bool:
    return bool(manifest["kind"] == "run" and manifest["format"] < 4)


def _settings(
    stored: Mapping[str, Any], fitted: Mapping[str, Any], typed: Collection[str]
) -> dict[str, Any]:
    """The manifest has the recipe's values, and beside them those that the corpus suggested."""
    settings = {key: stored[key] for key in stored.keys() - _IDENTITY - _RETIRED}
    chosen = {*typed, *["batch_size"] * bool(stored.get("batch_size"))}
    settings |= {key: value for key, value in fitted.items() if key not in chosen}
    if stored.get("family") == "neural":
        temperature = 2.0 if settings.get("heads", 1) > 1 else 1.0
        settings |= {"train_adapters": True, "new_heads": False, "temperature": temperature}
    return settings


def _shards(folder: Location, first: int, max_edus: int) -> list[dict[str, Any]]:
    rows = (folder / _SHARDS).read_json() if (folder / _SHARDS).exists() else []
    excluded = (folder / _EXCLUDED).read_json() if (folder / _EXCLUDED).exists() else {}
    return [
        row | {"number": k, "max_edus": max_edus, "excluded": excluded.get(str(k), [])}
        for k, row in enumerate(rows, first)
    ]
