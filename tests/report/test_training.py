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


def test_a_finished_run(show):
    page = show(training.page(run(3, best_epoch=2), [tree("(NS a b)", MARKUP)]))
    titles = ["Loss", "Changed spans", "Dev F1", "Throughput", "Branching", "Depth"]
    expect(page.locator("figure h3")).to_have_text(titles)
    expect(page.locator("#state")).to_contain_text("Gold dev trees chose epoch 2")
    expect(page.locator("#dev")).to_have_text("52.0dev F1; the initialiser has 51.3")
    expect(page.locator(".best td")).to_have_text(
        ["2", "4.00", "25.00", "52.00", "2.00", "2,500", "6.00"]
    )
    expect(page.locator(".sample .words")).to_have_text(["a", "b"])
    for place in "h1", "dd >> nth=1", ".sample h3":
        expect(page.locator(place)).to_have_text(MARKUP)


def test_a_run_under_way_without_dev_trees():
    started = run(1, dev=False, finished=False, best_epoch=1)
    started["epochs"][0] |= {"loss": float("nan"), "seconds": 0}
    for html in training.page(started, []), training.page(run(0, dev=False, finished=False), []):
        assert "Not finished" in html
        assert "Gold dev trees" not in html and "Dev F1" not in html


def test_a_chart_puts_values_on_its_scale():
    drawn = chart([1, 2, 3], {"": [0, None, 8]}, 4)
    assert [(y, epoch) for _, y, epoch, _ in drawn["lines"][""]] == [(BOTTOM, 1), (TOP, 3)]
    assert drawn["level"] == (BOTTOM + TOP) / 2
    assert [label for _, label in drawn["rows"]] == ["0", "2", "4", "6", "8"]
