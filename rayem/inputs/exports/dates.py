"""The day that a line names, in any language."""

import re
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime
from functools import lru_cache

DATE = (
    r"(?:\d{4} ?[-/.年년] ?\d\d? ?[-/.月월] ?\d\d?[日일]?"
    r"|\d\d?(?:\.|er|st|nd|rd|th)?[ ./-]+(?:de )?(?:[^\W\d]{3,12}\.?,?|\d\d?)[ ./-]+(?:de )?\d{4}"
    r"|[^\W\d]{3,12}\.? \d\d?(?:st|nd|rd|th)?,? \d{4})"
)


@lru_cache(1024)
def iso_date(line: str, *, month_first: bool = False) -> str | None:
    """`month_first` decides a date such as 03.04.2024."""
    for read in (datetime.fromisoformat, parsedate_to_datetime):
        with suppress(ValueError, OverflowError):
            return read(line).date().isoformat()
    for date in re.findall(rf"(?<!\w){DATE}", line[:300])[:3]:
        from dateparser import parse

        order = "YMD" if date[:4].isdigit() else "MDY" if month_first else "DMY"
        if found := parse(date, settings={"STRICT_PARSING": True, "DATE_ORDER": order}):
            return found.date().isoformat()
    return None
