"""The driver of prepare and parse: plan the shards, map a job over those not done, and account."""

import json
import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import cache
from itertools import islice

from rayem.annotate import preparer
from rayem.core.errors import RayemError, UsageError
from rayem.core.options import InputOptions
from rayem.core.run_options import OutputOptions
from rayem.core.text import counted
from rayem.jobs.executor import Arguments, Executor, LostError, Method, Shared
from rayem.jobs.progress import progress
from rayem.jobs.shards import isolate, selection
from rayem.jobs.shards.listing import STDIN, InputFile, checksum, files_of, list_inputs
from rayem.jobs.shards.log import MOST_SHOWN, ShardLog, Summary
from rayem.jobs.shards.plan import Plan, Shard, changed
from rayem.jobs.shards.reading import part_name
from rayem.jobs.shards.worker import Choice, ShardJob
from rayem.storage.corpus import Provenance, open_corpus
from rayem.storage.location import Location, locate
from rayem.storage.output import MANIFEST, REJECTED, START_OVER, SUCCESS, Output, open_output

log = logging.getLogger(__name__)


class RejectedError(RayemError):
    """The job is finished, but too many documents were rejected. The first argument says so."""

    def __str__(self) -> str:
        return " ".join(self.args)


def run_shards(
    job: ShardJob, kind: str, inputs: Sequence[str], writing: OutputOptions, executor: Executor
) -> tuple[Summary, Provenance]:
    """Bring the output up to date with the inputs. Too many rejections are an error, at the end."""
    out = job.reader.out
    corpora = check_inputs(inputs, job.reader.options, out)
    with (
        open_output(out, kind, job.settings, overwrite=writing.overwrite) as output,
        closing(ShardLog(out)) as shard_log,
    ):
        _Driver(job, output, shard_log, writing, executor).run(inputs)
        provenance = _provenance(shard_log, corpora)
        files = [json.loads(line) for line in shard_log.lines("files")]
        (out / REJECTED).write(
            "".join(f"{line}\n" for line in shard_log.lines("rejected")).encode()
        )
        output.save(finished=True, provenance=provenance, shards=files)
        (out / "_parts").clear()
        _account(shard_log, output, writing)
        return shard_log.summary, provenance


def check_inputs(inputs: Sequence[str], options: InputOptions, out: Location) -> list[Provenance]:
    """Fail early on an input that is not there. Returns the provenance of any corpora."""
    if not inputs:
        raise UsageError("Name at least one input.")
    corpora = [open_corpus(locate(where)) for where in inputs if where != STDIN]
    for where in inputs:
        if f"{locate(where)}/".startswith(f"{out}/"):
            raise UsageError(f"{where} is inside --out. Write the output elsewhere.")
        if where != STDIN:
            next(files_of(where), None)
    if corpora and all(corpora):
        for name in ("sample", "dedupe", "where", "resegment"):
            if getattr(options, name):
                raise UsageError(f"--{name} works on files, and a corpus is already prepared.")
    return [corpus.provenance for corpus in corpora if corpus]


class _Driver:
    def __init__(
        self,
        job: ShardJob,
        output: Output,
        shard_log: ShardLog,
        writing: OutputOptions,
        executor: Executor,
    ) -> None:
        self.job, self.output, self.shard_log = job, output, shard_log
        self.writing, self.executor = writing, executor
        self.out, self.options = output.folder, job.reader.options
        self.plan = Plan(self.out)
        self.parts: dict[str, int] = {}  # of each large file that has been split
        self.shared: Callable[[], Shared] = cache(lambda: executor.share(job))

    def run(self, inputs: Sequence[str]) -> None:
        roots = self._check_roots(inputs)
        self._check_edu_files()
        added = self.plan.extend(
            list_inputs(inputs, self.out), self.options, self.writing.shard_bytes
        )
        self.output.save(inputs=roots)
        self._count_parts()
        self.shard_log.recover(self.job, self._shards())
        before = len(self.shard_log.finished)
        if waiting := list(islice(self._waiting(), 2)):
            self.output.reopen()
            if before:
                done, new = counted(before, "finished shard"), counted(added, "new file")
                log.info("Continuing %s: %s, %s.", self.out, done, new)
            if any(self._needs_annotator(shard) for shard in self._waiting()):
                preparer.check(self.options)
            small = len(waiting) == 1 and waiting[0].kind != "large"
            self.executor.expect(small=small, paths=self._places(inputs))
            self._split()
            self._work()
        else:
            log.info("%s is up to date: %s.", self.out, counted(before, "finished shard"))
        self.output.manifest["progress"] = self.shard_log.progress(len(self.shard_log.finished))

    def _places(self, inputs: Sequence[str]) -> list[str]:
        """One file of each input and of the output, for every node to look for."""
        named = [where for where in (*inputs[:100], self.options.edus) if where and where != STDIN]
        firsts = [file.uri for where in named for file in islice(files_of(where), 1)]
        return [*firsts, (self.out / MANIFEST).uri]

    def _check_roots(self, inputs: Sequence[str]) -> list[str]:
        """Inputs may be added. Leaving one out would mix two jobs' results unnoticed."""
        roots = [where if where == STDIN else locate(where).uri for where in inputs]
        given = set(roots)
        for old in self.output.manifest.get("inputs", ()):
            if old not in given and not any(old.startswith(f"{root}/") for root in roots):
                raise RayemError(
                    f"{self.out} was made from {old}, which is not named. {START_OVER}"
                )
        return roots

    def _check_edu_files(self) -> None:
        files: set[InputFile] = set(self.job.reader.edu_files.values())
        if files:
            record = self.out / "_edus.json"
            known = record.read_json() if record.exists() else {}
            for file in files:
                stamp = checksum(file) or file.stamp
                if known.setdefault(file.uri, stamp) != stamp:
                    raise changed(file, self.out)
            record.write_json(known)

    def _count_parts(self) -> None:
        for entry in (self.out / "_split").walk():
            name = entry.name.removesuffix(".json")
            if name.isdigit() and name not in self.parts:
                self.parts[name] = locate(entry.uri).read_json()["parts"]

    def _shards(self) -> Iterator[Shard]:
        for shard in self.plan:
            if shard.name in self.parts:
                for number in range(self.parts[shard.name]):
                    yield Shard(part_name(shard, number), "part", shard.inputs)
            else:
                yield shard

    def _waiting(self) -> Iterator[Shard]:
        return (shard for shard in self._shards() if shard.name not in self.shard_log.finished)

    def _needs_annotator(self, shard: Shard) -> bool:
        files = (given.file for given in shard.inputs if not given.file.corpus)
        return any(preparer.needs_annotator(file.name, self.options) for file in files)

    def _split(self) -> None:
        """Parts are deleted when a job ends, so a result that is lost later needs them anew."""
        present = {entry.name.partition(".")[0] for entry in (self.out / "_parts").walk()}
        large = {
            shard.name.partition("-")[0]: shard.inputs
            for shard in self._waiting()
            if shard.kind in ("large", "part") and shard.name not in present
        }
        size = self.output.manifest.setdefault("part_bytes", self.writing.shard_bytes)
        calls = [(Shard(name, "large", inputs), size) for name, inputs in large.items()]
        if calls:
            self.output.save()
            self._map("Splitting", "files", ShardJob.split, calls)
            self._count_parts()

    def _map(self, title: str, unit: str, method: Method, calls: list[Arguments]) -> None:
        with progress(title, len(calls), unit) as advance:
            for call, result in self.executor.map(self.shared(), method, calls, attempts=5):
                if isinstance(result, LostError):
                    source = call[0].inputs[0].file.source
                    raise RayemError(f"Reading {source} loses its worker every time: {result}")
                advance(0)

    def _choices(self) -> Iterator[tuple[Shard, Choice]]:
        if not (self.options.sample or self.options.dedupe):
            return ((shard, Choice()) for shard in self._waiting())
        known = {entry.name.partition(".")[0] for entry in (self.out / "_keys").walk()}
        calls = [(shard,) for shard in self._shards() if shard.name not in known]
        self._map("Surveying", "shards", ShardJob.survey, calls)
        skips = selection.skips(self._shards, self.output, self.options)
        return ((s, Choice(skip)) for s, skip in skips if s.name not in self.shard_log.finished)

    def _work(self) -> None:
        shard_log, waiting = self.shard_log, sum(1 for _ in self._waiting())
        total = len(shard_log.finished) + waiting
        calls, troubled = self._choices(), []
        self.output.report(shard_log.progress(total))
        with progress(self.job.title, waiting, "shards") as advance:
            for call, done in self.executor.map(self.shared(), ShardJob.run, calls, attempts=2):
                if isinstance(done, LostError):
                    troubled.append(call)
                else:
                    shard_log.add(call[0], done)
                    advance(done.edus)
                    self.output.report(shard_log.progress(total))
        for shard, choice in troubled:
            shard_log.add(shard, isolate.finish(self.executor, self.shared(), shard, choice))


def _provenance(shard_log: ShardLog, corpora: list[Provenance]) -> Provenance:
    """That of most documents."""
    found = [json.loads(text) for text, _ in shard_log.provenances.most_common()] + corpora
    schemes = sorted({str(each.get("scheme")) for each in found})
    if "unknown" in schemes:
        log.warning("The syntax is in neither UD's nor spaCy's scheme, so rules will do worse.")
    elif len(schemes) > 1:
        log.warning("The input mixes schemes of syntax: %s.", " and ".join(schemes))
    return found[0] if found else {}


def _account(shard_log: ShardLog, output: Output, writing: OutputOptions) -> None:
    summary, out = shard_log.summary, output.folder
    for line in islice(shard_log.lines("rejected"), MOST_SHOWN):
        log.warning("Rejected %(source)s: %(reason)s", json.loads(line))
    log.info(
        f"{counted(summary.documents, 'document')} ({counted(summary.edus, 'EDU')}) written, "
        f"{summary.rejected:,} rejected, {summary.skipped:,} skipped on request."
    )
    tried = summary.documents + summary.rejected
    if summary.rejected > writing.max_rejected * tried:
        (out / SUCCESS).delete()
        raise RejectedError(
            f"{summary.rejected:,} of {tried:,} documents were rejected, which is over "
            f"--max-rejected {writing.max_rejected:g}.",
            f"The rest are written. See {out / REJECTED}.",
        )
    output.succeed()
