import re

import pytest
from playwright.sync_api import expect

from rayem.report import training
from rayem.report.chart import BOTTOM, TOP, chart
from rayem.report.verdict import verdict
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
    titles = ["Dev F1", "Loss", "Changed spans", "Throughput", "Branching", "Depth"]
    expect(page.locator("figure h3")).to_have_text(titles)
    expect(page.locator("#state")).to_contain_text("epoch 2 is kept. Gold dev trees chose it")
    expect(page.locator("#dev")).to_have_text("52.0dev span F1")
    expect(page.locator("#verdict")).to_contain_text("from 51.3 to 52.0")
    points = page.locator("figure >> nth=0").locator("circle")
    assert points.all_text_contents()[:2] == ["start: 51.30", "epoch 1: 51.00"]
    assert page.get_attribute(".kept text", "x") == points.nth(2).get_attribute("cx")
    expect(page.locator("#facts dd")).to_have_text([MARKUP, "default", "prior, en", "6 s"])
    expect(page.locator(".best td")).to_have_text(
        ["2 (kept)", "4.00", "25.00", "52.00", "2.00", "2,500", "6.00"]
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


def agreement(start, end):
    return {"agreement": {"start": start, "end": end, "documents": 9}}


@pytest.mark.parametrize(
    ("kept", "facts", "sentence"),
    [
        ({"dev_f1": 60}, {}, "Training helped. On the dev trees, span F1 went from 51.3 to 60.0."),
        ({"dev_f1": 60}, {"finished": False}, "Training has helped so far"),
        ({"dev_f1": 51.9}, {}, "Training made no clear difference"),
        ({"dev_f1": 60}, {"default_dev_f1": 65}, "Training did not help.*default parser has.*65.0"),
        (
            {"dev_f1": 51.3, "dev_full_f1": 25.5},
            {"initial_dev_full_f1": 24, "default_dev_f1": 51.3},
            "Training helped.*full F1 went from 24.0 to 25.5",
        ),
        ({"dev_f1": 51.3, "epoch": 0}, {}, "Training did not help. No epoch did better"),
        ({"dev_f1": 60}, {"initial_dev_f1": None}, "Whether training helped is not known.* 60.0"),
        ({}, agreement(40, 55), "Training helped. Agreement with the teacher went from 40.0 to 55"),
        ({}, agreement(40, 35), "Training did not help"),
        ({}, {}, "Whether training helped is not known.*--dev-gold"),
    ],
)
def test_the_verdict_is_plain_and_against_the_best_alternative(kept, facts, sentence):
    assert re.match(sentence, verdict(run(2, **facts), {"epoch": 2} | kept))


def test_a_chart_puts_values_on_its_scale():
    drawn = chart([1, 2, 3], {"": [0, None, 8]}, 4, 3)
    assert [(y, epoch) for _, y, epoch, _ in drawn["lines"][""]] == [(BOTTOM, 1), (TOP, 3)]
    assert drawn["level"] == (BOTTOM + TOP) / 2
    assert [label for _, label in drawn["rows"]] == ["0", "2", "4", "6", "8"]
