import re

import pytest
from playwright.sync_api import expect

from rayem.report import training
from rayem.report.chart import BOTTOM, TOP, chart
from tests.trees import tree

MARKUP = '</title><b id="made">&amp;</b>'


def run(epochs, dev=True, **facts):
    shape = {"right_branching": 0.5, "left_branching": 0.2, "depth": 6.0}
    rows = [
        {
            "epoch": k,
            "loss": 8 / k,
            "seconds": 2.0,
            "edus": 5000,
            "dev_f1": 50.0 + k if dev else None,
        }
        | {"changed": 0.25 if k > 1 else None, **shape}
        for k in range(1, epochs + 1)
    ]
    return {
        "name": MARKUP,
        "settings": {"seed": 0, "model": {"init": MARKUP}},
        "documents": 40,
        "edus": 5000,
        "finished": True,
        "best_epoch": None,
        "initial_dev_f1": 51.3 if dev else None,
        "epochs": rows,
    } | facts


@pytest.mark.slow
def test_a_finished_run(show):
    facts = {"inputs": [MARKUP], "recipe": "default", "teachers": ["prior", "en"]}
    page = show(training.page(run(3, best_epoch=2, **facts), [tree("(NS a b)", MARKUP)]))
    titles = ["Loss", "Changed spans", "Dev F1", "Throughput", "Branching", "Depth"]
    expect(page.locator("figure h3")).to_have_text(titles)
    expect(page.locator("#state")).to_contain_text("Gold dev trees chose epoch 2")
    expect(page.locator("#dev")).to_have_text("52.0dev span F1")
    expect(page.locator("#verdict")).to_contain_text("52.0, against 51.3")
    expect(page.locator("#facts dd")).to_have_text([MARKUP, "default", "prior, en", "6 s"])
    expect(page.locator(".best td")).to_have_text(
        ["2", "4.00", "25.00", "52.00", "2.00", "2,500", "6.00"]
    )
    expect(page.locator(".sample .words")).to_have_text(["a", "b"])
    for place in "h1", "#settings dd >> nth=1", ".sample h3":
        expect(page.locator(place)).to_have_text(MARKUP)


def test_a_run_under_way_without_dev_trees():
    started = run(1, dev=False, finished=False, best_epoch=1)
    started["epochs"][0] |= {"loss": float("nan"), "seconds": 0}
    for html in training.page(started, []), training.page(run(0, dev=False, finished=False), []):
        assert "Not finished" in html
        assert "Gold dev trees" not in html and "Dev F1" not in html


@pytest.mark.parametrize(
    ("f1", "facts", "sentence"),
    [
        (
            60,
            {},
            "Training helped: the model has a dev span F1 of 60.0, against 51.3 for its start.",
        ),
        (60, {"finished": False}, "Training has helped so far"),
        (51.9, {"start": "en"}, "no clear difference: .* it started from .en."),
        (60, {"default_dev_f1": 65, "default_name": "en"}, "did not help.*65.0 .*.en. and 51.3"),
        (60, {"initial_dev_f1": None}, "nothing to compare"),
        (None, {}, "not known.*--dev-gold"),
    ],
)
def test_the_verdict_is_against_the_best_alternative(f1, facts, sentence):
    assert re.search(sentence, training.verdict(run(2, **facts), f1))


def test_a_chart_puts_values_on_its_scale():
    drawn = chart([1, 2, 3], {"": [0, None, 8]}, 4)
    assert [(y, epoch) for _, y, epoch, _ in drawn["lines"][""]] == [(BOTTOM, 1), (TOP, 3)]
    assert drawn["level"] == (BOTTOM + TOP) / 2
    assert [label for _, label in drawn["rows"]] == ["0", "2", "4", "6", "8"]
