"""Each parser stays above a floor of F1 on real text."""

import pytest

import rayem
from benchmarks.parsers import scores, without_syntax

pytestmark = pytest.mark.slow


def test_the_prior(treebanks):
    dev = treebanks / "gum/dev"
    found = scores("prior", dev / "conllu", dev / "dis-binary")
    assert found["span"] > 66.5 and found["nuclearity"] > 50.5


def test_the_english_model(treebanks):
    found = without_syntax("en", treebanks / "gum/dev")
    floors = {"span": 65, "nuclearity": 49.5, "relation": 40, "full": 39, "segmentation": 90.5}
    assert {name: found[name] for name, floor in floors.items() if found[name] < floor} == {}


@pytest.mark.parametrize(
    "recipe, options, floor",
    [
        ("paper", {}, 47),
        ("default", {"teacher": "prior"}, 65.5),
    ],
)
def test_an_epoch_of_each_recipe_on_the_news_of_gum(treebanks, tmp_path, recipe, options, floor):
    news, dev = treebanks / "gum/train/conllu/GUM_news_*", treebanks / "gum/dev"
    rayem.train(news, tmp_path / "run", recipe=recipe, settings={"epochs": 1}, workers=0, **options)
    assert scores(tmp_path / "run", dev / "conllu", dev / "dis-binary")["span"] > floor
