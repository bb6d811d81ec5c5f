"""Finding Stanza's model for a language: in a folder, or by downloading it."""

import json
import os
from pathlib import Path
from typing import Any

from rayem.core import retry
from rayem.core.errors import RayemError
from rayem.core.text import first_line
from rayem.text.annotator import OTHERS

_CONNECT_SECONDS = 10


def check(model: str | None, lang: str) -> dict[str, Any]:
    """The arguments of `stanza.Pipeline` for a folder, or for a package, which is downloaded."""
    if model and (os.sep in model or Path(model).is_dir()):
        folder, package = Path(model).expanduser(), "default"
        parsers = folder / _resources(folder, lang)[0] / "depparse"
        if not parsers.is_dir():
            raise unavailable(lang, f"{parsers} is missing")
    else:
        from stanza.resources.common import DEFAULT_MODEL_DIR

        folder, package = Path(DEFAULT_MODEL_DIR), model or "default"
        _check_files(_download(folder, lang, package), lang, package)
    identity = not _has_lemmatizer(folder, lang, package)
    return {"dir": str(folder), "package": package, "lemma_use_identity": identity}


def unavailable(lang: str, cause: str) -> RayemError:
    return RayemError(
        f"Stanza's model for '{lang}' cannot be had: {cause.rstrip('.')}.\n"
        f"Name its folder with --annotator-model, or use {OTHERS['stanza']}."
    )


def _download(folder: Path, lang: str, package: str) -> list[Any]:
    """Each file's processor and name. One failure on one new machine must not end a large job."""
    import requests
    from stanza.resources.common import UnknownLanguageError

    def transient(error: BaseException) -> bool:
        return isinstance(error, Exception) and not isinstance(error, UnknownLanguageError)

    try:
        calling = retry.retrying(transient, retry.driver_made_contact.is_set)
        return calling(_download_once, folder, lang, package)
    except Exception as error:  # of requests, the Hugging Face hub or Stanza
        offline = isinstance(error, requests.ConnectionError | requests.Timeout)
        cause = "its server cannot be reached" if offline else first_line(error)
        raise unavailable(lang, f"the download failed: {cause}") from None


def _download_once(folder: Path, lang: str, package: str) -> list[Any]:
    import requests
    import stanza
    from filelock import FileLock
    from stanza.resources.common import DEFAULT_RESOURCES_URL

    def download(processors: str) -> Any:
        return stanza.download(
            lang, str(folder), package, processors, logging_level="ERROR", download_json=False
        )

    if not (folder / "resources.json").exists():
        requests.head(DEFAULT_RESOURCES_URL, timeout=_CONNECT_SECONDS)  # Stanza sets no timeout
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "rayem.lock"):  # all the workers of a machine share the folder
        files = list(download("tokenize,pos,depparse"))
        return files + (download("lemma") if _has_lemmatizer(folder, lang, package) else [])


def _check_files(files: list[Any], lang: str, package: str) -> None:
    if "depparse" not in {processor for processor, _ in files}:
        raise unavailable(lang, f"'{package}' is neither a folder nor a package with a parser")


def _has_lemmatizer(folder: Path, lang: str, package: str) -> bool:
    """Vietnamese, Thai and some others have none, and each word is its own lemma."""
    models = _resources(folder, lang)[1]
    chosen = models.get("packages", {}).get(package, {}).get("lemma")
    return "lemma" in models and chosen != "identity"


def _resources(folder: Path, lang: str) -> tuple[str, dict[str, Any]]:
    """Stanza's own name for the language, and its list of the language's models."""
    try:
        resources = json.loads((folder / "resources.json").read_bytes())
    except (OSError, ValueError):
        raise unavailable(lang, f"{folder} has no readable resources.json") from None
    name = resources.get(lang, {}).get("alias", lang)
    return name, resources.get(name, {})
