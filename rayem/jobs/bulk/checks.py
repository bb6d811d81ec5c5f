"""What can be found wrong with a job before any work is done or any file is removed."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rayem.core.errors import RayemError, UsageError
from rayem.jobs.bulk.listing import STDIN, InputFile, checksum, files_of
from rayem.jobs.bulk.plan import changed
from rayem.options import InputOptions
from rayem.storage.corpus import Provenance, open_corpus
from rayem.storage.location import Location, locate
from rayem.storage.output import START_OVER, Output
from rayem.storage.overwrite import refuse_if_inside


def check_inputs(inputs: Sequence[str], options: InputOptions, out: Location) -> list[Provenance]:
    """Fail early on an input that is not there. Returns the provenance of any corpora."""
    if not inputs:
        raise UsageError("Name at least one input.")
    named = [where for where in inputs if where != STDIN]
    corpora = [open_corpus(locate(where)) for where in named]
    for where in named:
        refuse_if_inside(where, out, each_file=False)
        next(files_of(where), None)
    if corpora and all(corpora):
        for name in ("sample", "dedupe", "where", "resegment"):
            if getattr(options, name):
                raise UsageError(f"--{name} works on files, and a corpus is already prepared.")
    return [corpus.provenance for corpus in corpora if corpus]


def locations_read(inputs: Sequence[str], options: InputOptions) -> list[str | None]:
    return [*(where for where in inputs if where != STDIN), options.edus, options.annotator_model]


def check_new_options(output: Output, settings: Mapping[str, Any]) -> None:
    """An option that came after the output was begun must have its default."""
    defaults = json.loads(json.dumps(InputOptions().model_dump()))
    for name, value in json.loads(json.dumps(settings)).items():
        if name not in output.manifest["settings"] and value != defaults.get(name, value):
            flag = f"--{name.replace('_', '-')}"
            raise RayemError(f"{output.folder} was begun without {flag}. {START_OVER}")


def check_roots(output: Output, inputs: Sequence[str]) -> list[str]:
    """Inputs may be added. Leaving one out would mix two jobs' results unnoticed."""
    roots = [where if where == STDIN else locate(where).uri for where in inputs]
    given = set(roots)
    for old in output.manifest.get("inputs", ()):
        if old not in given and not any(old.startswith(f"{root}/") for root in roots):
            raise RayemError(
                f"{output.folder} was made from {old}, which is not named. {START_OVER}"
            )
    return roots


def check_edu_files(out: Location, files: Iterable[InputFile]) -> None:
    """The files of --edus must be those that the output was begun with, or new ones."""
    if distinct := set(files):
        record = out / "_edus.json"
        known = record.read_json() if record.exists() else {}
        for file in distinct:
            stamp = checksum(file) or file.stamp
            if known.setdefault(file.uri, stamp) != stamp:
                raise changed(file, out)
        record.write_json(known)
