"""The settings of an output that an earlier format began, as format 3 would have stored them."""

from collections.abc import Mapping
from typing import Any

FORMAT_2_EN = "c15ab3d13576c0a7"  # Format 2 knew the packaged model by its checksum.


def settings_of(manifest: Mapping[str, Any], now: Mapping[str, Any]) -> dict[str, Any]:
    """Format 3 stores what the user typed. The earlier ones stored it with the defaults filled in,
    so a default there matches an option that is left out `now`.
    """
    settings = dict(manifest["settings"])
    if manifest["format"] >= 3:
        return settings
    for key in {"model", "start"} & settings.keys():
        settings[key] = _named(settings[key])
    if "teachers" in settings:
        settings["teachers"] = list(map(_named, settings["teachers"]))
    english = str(settings.get("lang") or "en").lower()[:2] == "en"
    if settings.get("model") == ("en" if english else "prior") and now.get("model") is None:
        del settings["model"]
    filled_in = ["lang"] * english
    if manifest["settings"].get("model", "prior") != "prior":
        filled_in = ["annotator", "annotator_model", "lang"]  # as the model was trained
    for key in filled_in:
        if now.get(key) is None:
            settings.pop(key, None)
    return settings


def _named(identity: str | None) -> str | None:
    return "en" if identity == FORMAT_2_EN else identity
