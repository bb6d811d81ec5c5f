"""Progress on standard error: a bar on a terminal, and a plain line now and then in a log."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

LINE_EVERY = 20.0  # seconds

log = logging.getLogger(__name__)
Advance = Callable[[int], None]  # one more unit is done, which held so many EDUs


@contextmanager
def progress(title: str, total: int | Callable[[], int], unit: str) -> Iterator[Advance]:
    """A total that is known better as the work goes on is given as a function."""
    expected = total if callable(total) else lambda: total
    started = logged = time.monotonic()
    done = edus = 0

    def describe() -> str:
        seconds = max(time.monotonic() - started, 1e-9)
        total = max(expected(), done)
        left = timedelta(seconds=round(seconds / done * (total - done)))
        return f"{done:,} of {total:,} {unit}, {edus / seconds:,.0f} EDUs/s, {left} left"

    with _bar(title, expected) as draw:

        def advance(more: int) -> None:
            nonlocal done, edus, logged
            done, edus = done + 1, edus + more
            if draw:
                draw(describe())
            elif time.monotonic() - logged > LINE_EVERY:
                logged = time.monotonic()
                log.info("%s: %s", title, describe())

        yield advance


@contextmanager
def _bar(title: str, total: Callable[[], int]) -> Iterator[Callable[[str], None] | None]:
    if total() < 2 or not (sys.stderr.isatty() and log.isEnabledFor(logging.INFO)):
        yield None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress

    columns = ("{task.description}", BarColumn(), "{task.fields[state]}")
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(title, total=total(), state="")
        yield lambda state: bar.update(task, advance=1, total=total(), state=state)
