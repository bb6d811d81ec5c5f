"""--max-edus binds every model, and --max-chart-units only one that has such a chart."""

import pytest

import rayem
from rayem.core.errors import BadDocumentError
from rayem.models.files import to_files
from rayem.storage.location import locate
from rayem.storage.run import write_model
from tests.tiny_models import small_model

PARAGRAPHS, SENTENCES = "It rained all day.\n\n" * 9, "It shut because it rained. " * 9


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    folder = tmp_path_factory.mktemp("paper")
    write_model(locate(folder), to_files(small_model()))
    return rayem.load(folder, annotator="rules", max_chart_units=5)


@pytest.mark.parametrize("model", ["en", "prior"])
def test_a_model_without_the_chart_ignores_its_limit(model):
    free, bound = (rayem.load(model, annotator="rules", max_chart_units=n) for n in (4000, 2))
    for text in (PARAGRAPHS, SENTENCES):
        assert bound.parse(text) == free.parse(text)


def test_the_papers_model_refuses_too_many_paragraphs(paper):
    with pytest.raises(BadDocumentError, match="--max-chart-units"):
        paper.parse(PARAGRAPHS)


def test_the_papers_model_takes_a_long_paragraph_in_parts(paper, caplog):
    tree = paper.parse(SENTENCES)
    assert (len(tree.edus), list(tree.paragraphs)) == (18, [0])
    assert {(0, 8), (8, 18)} <= set(map(tuple, tree.spans))
    assert "--max-chart-units" in caplog.text


@pytest.mark.parametrize("model", ["en", "prior"])
def test_the_limit_on_edus_is_exact(model):
    exact, short = (rayem.load(model, annotator="rules", max_edus=n) for n in (2, 1))
    assert len(exact.parse("The mill shut because it rained.").edus) == 2
    assert list(short.parse_many(["The mill shut because it rained."], on_error="none")) == [None]
    with pytest.raises(BadDocumentError, match="--max-edus"):
        short.parse("The mill shut because it rained.")
