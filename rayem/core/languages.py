"""Language codes, from any spelling that `langcodes` knows."""

import re
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

from rayem.core.errors import UsageError

if TYPE_CHECKING:
    from langcodes import Language

ENGLISH = "en"  # A text that is too short to tell is treated as this.
_USUAL = {"nb": "no", "fil": "tl"}  # Bokmål is the usual Norwegian, and Filipino is Tagalog.


@lru_cache(1024)
def base_language(spelling: str) -> str:
    """The code that trees have: zh for ZH, zho, chinese or zh-TW. An unknown code is kept."""
    if found := _language(spelling):
        code = str(found.prefer_macrolanguage().language)
        return _USUAL.get(code, code)
    return re.split("[-_]", spelling.strip().lower())[0]


def annotator_language(spelling: str) -> str:
    """The code that Stanza and spaCy have their models under."""
    if not (found := _language(spelling)):
        return spelling
    if base_language(spelling) == "zh" and found.language != "yue":
        return "zh-hant" if found.maximize().script == "Hant" else "zh"
    return {"no": "nb", "fil": "tl"}.get(code := str(found.language), code)


@lru_cache(1024)
def same_language(one: str, other: str) -> bool:
    """A region or script counts only if both name one: zh-TW is zh, and is not zh-CN."""
    a, b = _language(one), _language(other)
    if not (a and b):
        return one.strip().lower() == other.strip().lower()
    details = (a.territory, b.territory), (a.script, b.script)
    differ = any(all(pair) and pair[0] != pair[1] for pair in details)
    return base_language(one) == base_language(other) and not differ


def check_language(spelling: str) -> None:
    if not _language(spelling):
        raise UsageError(f"--lang {spelling} is unknown. Give one such as de or german.")


@lru_cache(1024)
def _language(spelling: str) -> "Language | None":
    import langcodes  # It takes a tenth of a second, which --help should not.

    spelling = spelling.strip()
    with suppress(ValueError):
        if (found := langcodes.get(spelling)).is_valid():
            return found if found.language else None
    with suppress(LookupError):
        return langcodes.find(spelling) if len(spelling) > 2 else None
    return None
