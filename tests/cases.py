"""The train and parse jobs that the tests and the soak disturb."""

from contextlib import contextmanager

import rayem
from rayem.storage.location import find, locate
from tests import servers
from tests import tiny_jobs as jobs
from tests.servers import Command

TRAINING = jobs.TINY | {"epochs": 12, "batch_size": 4, "piece_size": 2}


class Case:
    """A job, the result that it must have, and a measure of its progress that only grows."""

    def __init__(self, name, folder):
        self.name, self.folder = name, folder
        files = jobs.write_documents(f"{folder}/in", 100 if name == "train" else 300)
        self.result = jobs.weights if name == "train" else jobs.trees
        if name == "train":
            rayem.prepare(files, f"{folder}/corpus", workers=0, shard_mb=0.03)
            self.arguments = [f"{folder}/corpus", "--recipe=paper", *jobs.flags(TRAINING)]
            self.arguments.append("--checkpoint-seconds=0.3")
        else:
            self.arguments = [files, "--shard-mb=0.00001"]
        servers.rayem(name, *self.arguments, "--out", f"{folder}/calm", "--workers=0")
        self.expected = self.result(f"{folder}/calm")

    def command(self, out, *flags, **options):
        return Command(self.name, *self.arguments, "--out", out, *flags, **options)

    def progress(self, out):
        below = "checkpoints" if self.name == "train" else "_done"
        return [entry.name for entry in find(f"{out}/{below}")]

    def finished(self, out):
        return locate(f"{out}/_SUCCESS").exists()

    @contextmanager
    def midway(self, command, out):
        """After further progress, hold the driver still, so that a fault cannot come too late."""
        before = self.progress(out)
        command.until(lambda: self.progress(out) != before)
        with command.held():
            assert not self.finished(out)
            yield
