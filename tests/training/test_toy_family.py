"""A new family of parsers needs nothing but its own class, and a line in two tables."""

import numpy as np
import pytest
import torch

import rayem
from rayem.api.jobs import cluster
from rayem.core.forest import nodes
from rayem.decode.heights import from_heights
from rayem.models.files import FAMILIES, Family
from rayem.models.settings import ModelSettings
from rayem.models.trainable import Trainable
from rayem.options import ClusterOptions
from rayem.training.recipes import RECIPES, Template
from tests.tiny_jobs import trees, weights, write_documents
from tests.tiny_models import NEURAL


class ToySettings(ModelSettings):
    first_slope: float = -1.0


class Toy(Trainable):
    """One weight says whether later gaps are split first, or earlier ones."""

    family, Settings = "toy", ToySettings

    def __init__(self, settings):
        super().__init__(settings)
        self.slope = torch.nn.Parameter(torch.tensor([settings.first_slope]))

    def spans(self, batch):
        return from_heights(self.slope.item() * np.arange(len(batch.opens)), batch.opens)

    def loss(self, batch, targets, rng):
        start, split, end = nodes(targets.forest)
        return (self.slope - float(np.sign(2 * split - start - end).mean())).square().sum()


@pytest.mark.slow
def test_a_toy_parser_trains_resumes_and_parses_on_ray(tmp_path, monkeypatch):
    module = "tests.training.test_toy_family"
    monkeypatch.setitem(FAMILIES, "toy", Family(f"{module}:Toy", f"{module}:ToySettings"))
    values = {"init": "X_X_LB", "init_epochs": 9, "learning_rate": 0.4}
    monkeypatch.setitem(RECIPES, "toy", Template(ToySettings, "toy", values, False))
    files = write_documents(tmp_path / "in", 20)
    neural = {"teacher": "prior", "settings": NEURAL | {"epochs": 1}}
    with cluster(ClusterOptions(workers="2")) as executor:
        for run, epochs in (("run", 1), ("run", 3), ("whole", 3)):
            rayem.train(files, tmp_path / run, recipe="toy", settings={"epochs": epochs})
        rayem.parse(files, tmp_path / "trees", model=tmp_path / "run")
        # While Ray is up: workers that are sent rows of a table, as if they were on other nodes.
        executor.trainer_among_workers = False
        rayem.train(files, tmp_path / "by-rows", **neural)
    rayem.train(files, tmp_path / "alone", workers=0, **neural)
    assert weights(tmp_path / "by-rows") == weights(tmp_path / "alone")
    assert weights(tmp_path / "run") == weights(tmp_path / "whole")
    rayem.parse(files, tmp_path / "left", baseline="X_X_LB", workers=0)
    ours, theirs = ([tree["spans"] for tree in trees(tmp_path / out)] for out in ("trees", "left"))
    assert ours == theirs
