"""Where a job runs and how it treats its output."""

from typing import Literal, Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from rayem.options.base import Options

MOST_WORKERS = 20_000
# The words that a run's teachers label by default. By then, a million more buy about a point of F1.
DEFAULT_WORDS = 3_000_000


class ParseOptions(Options):
    model: str | None = Field(
        None,
        title="RUN",
        description="A run of train, a model in the package (en, multi or large), or llm:NAME, "
        "which sends your text to a language model. "
        "Default: the model for each document's language, or else the prior.",
    )
    baseline: str | None = Field(
        None, title="NAME", description="prior, or an initialiser such as RB2_RB_LB."
    )
    format: str = Field(
        "jsonl", description="jsonl, parquet, brackets, dis, rs3 or rsd; tree draws it."
    )
    text: bool = Field(True, description="Leave the EDUs' text out of Parquet.")


class LanguageModelOptions(Options):
    max_tokens: int = Field(
        3_000_000,
        ge=1,
        description="The most tokens, in and out, that a language model may take. parse refuses "
        "a larger job, and train labels a sample that fits.",
    )
    concurrency: int = Field(
        8, ge=1, le=512, title="REQUESTS", description="How many requests the job sends at once."
    )
    request_timeout: float = Field(
        1800, gt=0, le=1e6, title="SECONDS", description="How long to wait for one reply."
    )
    answers: str | None = Field(
        None,
        title="FOLDER",
        description="Where the answers are stored, so that several jobs can share them. "
        "Default: _answers in --out.",
    )


class OutputOptions(Options):
    overwrite: bool = Field(False, description="Start over, instead of continuing --out.")
    max_rejected: float = Field(
        0.01, ge=0, le=1, description="Fail if a larger share of documents is rejected."
    )
    shard_mb: float | None = Field(
        None,
        gt=0,
        le=512,
        description="Megabytes of text in a shard, which is one worker's task. Default: 0.5, "
        "and up to 4 when extract or a small model gets over 5 GB of text.",
    )
    allow_incomplete: bool = Field(
        False, description="Succeed although input files are damaged or gone."
    )


class ClusterOptions(Options):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    workers: str | None = Field(
        None,
        title="N|MIN:MAX",
        description="How many CPU workers to use. With 0, the work runs in this process and "
        "without Ray. Default: as many as there is work for, and as the machine or the cluster "
        "can hold.",
    )
    gpu_workers: str = Field("0", title="N|MIN:MAX", description="How many GPU workers to use.")
    workers_per_gpu: int = Field(1, ge=1, le=32, description="How many GPU workers share one card.")
    address: str | None = Field(
        None,
        title="HOST:PORT",
        description="The head of a Ray cluster, or auto. Default: Ray runs on this machine.",
    )
    task_timeout: float = Field(
        1800,
        gt=0,
        title="SECONDS",
        description="Replace a worker that has not finished a task after this long.",
    )

    @field_validator("workers", "gpu_workers")
    @classmethod
    def _check(cls, value: str | None) -> str | None:
        if value is not None:
            bounds(value)
        return value


class TrainOptions(Options):
    dev: str | None = Field(
        None,
        description="Documents with gold trees that choose the best epoch and are not learned.",
    )
    dev_split: int | None = Field(None, ge=1, description="Hold so many documents out as dev.")
    dev_gold: str | None = Field(None, title="TREES", description="The dev documents' gold trees.")
    gold: str | None = Field(
        None, title="TREES", description="Gold trees for some or all of the documents."
    )
    teacher: tuple[str, ...] = Field(
        (),
        title="RUN",
        description="The model whose trees are learned: large, a run, en, multi, prior, self, or "
        "llm:NAME, which sends your text to a language model. Several form a committee. "
        "Default: large.",
    )
    start: str | None = Field(
        None,
        title="RUN",
        description="A run, en, multi or large, whose model is trained further. Default: the "
        "packaged small model for the archive's language, if there is one.",
    )
    max_words: int | None = Field(
        None,
        ge=1,
        description="Let the teachers label a random sample of at most so many words. "
        f"Default: {DEFAULT_WORDS:,}, unless --max-hours is given.",
    )
    max_hours: float | None = Field(
        None,
        gt=0,
        allow_inf_nan=False,
        title="HOURS",
        description="Take as many words as can be labelled and learned in about so many hours.",
    )
    keep_vectors: str | None = Field(
        None,
        title="FOLDER",
        description="When only the heads of large are trained, keep its word vectors in this "
        "folder, so that later runs on the same text need not compute them again.",
    )
    trainer_device: Literal["cpu", "cuda"] = Field("cpu", description="Where the trainer runs.")
    gradients: Literal["auto", "trainer", "workers"] = Field(
        "auto",
        description="Where the gradients are computed. With auto, that is the trainer on a GPU or "
        "with one worker, the workers on a cluster, and both on one machine.",
    )
    checkpoint_seconds: float = Field(
        180, ge=0, title="SECONDS", description="Time between checkpoints inside an epoch."
    )

    @property
    def dev_trees(self) -> str | None:
        return self.dev_gold or self.gold

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.dev and self.dev_split:
            raise ValueError("Give --dev or --dev-split, not both")
        if not self.dev_trees if self.dev or self.dev_split else self.dev_gold:
            raise ValueError("A dev set takes both --dev (or --dev-split) and --dev-gold")
        return self


def bounds(workers: str) -> tuple[int, int]:
    """The least and the most of `N` or `MIN:MAX`."""
    parts = workers.split(":")
    if len(parts) > 2 or not all(map(str.isdecimal, parts)) or int(parts[0]) > int(parts[-1]):
        raise ValueError("write a number, or a range such as 2:64")
    if int(parts[0]) > MOST_WORKERS:
        raise ValueError(f"a job can wait for at most {MOST_WORKERS:,} workers")
    return int(parts[0]), min(int(parts[-1]), MOST_WORKERS)
