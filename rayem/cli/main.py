"""The `rayem` command: its subcommands, its log, and how failures are told."""

import atexit
import errno
import gc
import logging
import shlex
import signal
import sys
from typing import Annotated

import typer

from rayem.cli import help
from rayem.cli.convert import convert
from rayem.cli.demo import demo
from rayem.cli.evaluate import evaluate
from rayem.cli.extract import extract
from rayem.cli.inspect import inspect
from rayem.cli.parse import parse
from rayem.cli.prepare import prepare
from rayem.cli.run import run
from rayem.cli.status import status
from rayem.cli.submit import submit
from rayem.cli.train import train
from rayem.cli.view import view
from rayem.core.errors import RayemError, UsageError
from rayem.core.text import printable

INTERRUPTED = 130  # the status into which Typer turns a KeyboardInterrupt

app = typer.Typer(
    cls=help.Group, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
)
COMMANDS = (
    demo,
    prepare,
    train,
    parse,
    evaluate,
    convert,
    view,
    extract,
    inspect,
    run,
    submit,
    status,
)
for command in COMMANDS:
    app.command(cls=help.Command)(command)


class _Lines(logging.Handler):
    """Writes to whatever standard error is now, since a progress bar takes it over."""

    def emit(self, record: logging.LogRecord) -> None:
        print(printable(record.getMessage()), file=sys.stderr, flush=True)


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("rayem"))
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Learn discourse (RST) trees from unlabeled text, and parse archives in bulk."""


def _skip_last_collection() -> None:
    if "triton" not in sys.modules:  # torch may import it, and it lists uncollected objects at exit
        gc.freeze()


def main() -> None:
    # With torch imported, Python's search for cycles takes a third of a short command's time.
    gc.set_threshold(10_000)
    atexit.register(_skip_last_collection)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    log = logging.getLogger("rayem")
    log.handlers, log.propagate = [_Lines()], False
    log.setLevel(logging.INFO)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _stop)
    try:
        app(prog_name="rayem")
    except RayemError as error:
        log.error("Error: %s", error)
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        cure = " Free some space, and run the same command to continue." if full else ""
        where = f"{error.filename}: " if error.filename else ""
        log.error("Error: %s%s.%s", where, error.strerror or error, cure)
        sys.exit(1)
    except (KeyboardInterrupt, SystemExit) as stop:
        if isinstance(stop, SystemExit) and stop.code != INTERRUPTED:
            raise
        again = shlex.join(["rayem", *(word for word in sys.argv[1:] if word != "--overwrite")])
        resumable = sys.argv[1:2] == ["run"] or any(word.startswith("--out") for word in sys.argv)
        log.error("Stopped.%s", f" To continue: {again}" if resumable else "")
        sys.exit(1)


def _stop(number: int, frame: object) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a second Ctrl-C does not wait for the clean-up
    raise KeyboardInterrupt  # Ray passes this one on from a blocking call, and swallows others
