"""Where a job runs and how it treats its output."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

MOST_WORKERS = 20_000


class OutputOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    overwrite: bool = Field(False, description="Start over, instead of continuing --out.")
    max_rejected: float = Field(
        0.01, ge=0, le=1, description="Fail if a larger share of documents is rejected."
    )
    shard_mb: float = Field(
        0.5, gt=0, le=512, description="Megabytes of text in a shard, which is one worker's task."
    )
    allow_incomplete: bool = Field(
        False, description="Succeed although input files are damaged or gone."
    )

    @property
    def shard_bytes(self) -> int:
        return max(1, round(self.shard_mb * 1e6))


class ClusterOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    workers: str | None = Field(
        None,
        description="How many CPU workers to use. With 0, the work runs in this process and "
        "without Ray. Default: as many as the cores and the memory allow.",
    )
    gpu_workers: str = Field("0", description="How many GPU workers to use.")
    workers_per_gpu: int = Field(1, ge=1, le=32, description="How many GPU workers share one card.")
    address: str | None = Field(
        None, description="The head of a Ray cluster, or auto. Default: Ray runs on this machine."
    )
    task_timeout: float = Field(
        1800, gt=0, description="Replace a worker that has not finished a task after this long."
    )

    @field_validator("workers", "gpu_workers")
    @classmethod
    def _check(cls, value: str | None) -> str | None:
        if value is not None:
            bounds(value)
        return value


class TrainOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    dev: str | None = Field(None, description="Documents that choose the best epoch.")
    dev_split: int | None = Field(None, ge=1, description="Hold so many documents out as dev.")
    dev_gold: str | None = Field(None, description="The dev documents' gold trees.")
    gold: str | None = Field(None, description="Gold trees for some or all of the documents.")
    teacher: tuple[str, ...] = Field(
        (),
        description="Who parses the other documents: a run, en, prior or self. Several form a "
        "committee. Default: what parse uses with no --model.",
    )
    start: str | None = Field(None, description="A run, or en, whose model is trained further.")
    trainer_device: Literal["cpu", "cuda"] = Field("cpu", description="Where the trainer runs.")
    gradients: Literal["auto", "trainer", "workers"] = Field(
        "auto",
        description="Who computes them. auto: the trainer on a GPU or with one worker, the workers "
        "on a cluster, and both on one machine.",
    )
    checkpoint_seconds: float = Field(
        180, ge=0, description="Time between checkpoints inside an epoch."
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
