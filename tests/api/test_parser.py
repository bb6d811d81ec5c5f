import pickle

import pytest

import rayem
from rayem.formats.trees import FORMATS
from tests.servers import ROOT
from tests.tiny_jobs import TINY, write_documents

TEXT = (
    "Mill closes\n\nPrices rose because supply fell. Buyers stayed away.\n\nThe mill said nothing."
)


def test_the_public_names():
    assert dir(rayem) == [
        "Parser",
        "RayemError",
        "Tree",
        "load",
        "parse",
        "prepare",
        "read_trees",
        "train",
    ]
    assert all(getattr(rayem, name).__doc__ for name in rayem.__all__)


def test_a_text_a_list_of_edus_and_many_at_once():
    parser = pickle.loads(pickle.dumps(rayem.load(annotator="rules")))
    tree = parser.parse(TEXT, id="a")
    assert [edu.text for edu in tree.edus][1:3] == ["Prices rose", "because supply fell."]
    assert all(TEXT[edu.start : edu.end] == edu.text for edu in tree.edus)
    assert (tree.id, tree.spans[:2], tree.nuclearity[0]) == ("a", [(0, 5), (1, 5)], "SN")
    first, second = parser.parse_many([["Prices", "rose."], TEXT])
    assert (first.spans, second.spans) == ([(0, 2)], tree.spans)
    with pytest.raises(rayem.RayemError, match="empty"):
        parser.parse(" ")


@pytest.mark.parametrize("format", FORMATS)
def test_a_tree_is_saved_in_any_format(tmp_path, format):
    tree = rayem.load(annotator="rules").parse(TEXT, id="a")
    tree.save(tmp_path / f"a.{format}")
    [read] = rayem.read_trees(tmp_path)
    assert (read.id, read.spans, read.nuclearity) == ("a", tree.spans, tree.nuclearity)
    assert "Buyers stayed away." in str(read)
    assert "Buyers stayed away." in read._repr_html_()


def test_a_model_brings_its_annotator_and_warns_of_another(tmp_path, caplog):
    run = tmp_path / "run"
    rayem.train(
        ROOT / "rayem/sample/dev.jsonl",
        run,
        recipe="paper",
        settings=TINY | {"epochs": 1},
        annotator="rules",
        workers=0,
    )
    assert len(rayem.load(run).parse(TEXT).edus) == 5
    (tmp_path / "a.txt").write_text(TEXT)
    assert rayem.parse(tmp_path / "a.txt", tmp_path / "own", model=run)["edus"] == 5
    assert not caplog.text
    rayem.parse(write_documents(tmp_path / "in", 2), tmp_path / "other", model=run / "model")
    assert "trained on rules (syntax: none), but is given conllu (syntax: ud)" in caplog.text


def test_a_spacy_document_keeps_its_own_analysis():
    spacy = pytest.importorskip("spacy")
    words, heads = ["Prices", "rose", "as", "supply", "fell"], [1, 1, 4, 4, 1]
    labels = {
        "deps": ["nsubj", "ROOT", "mark", "nsubj", "advcl"],
        "pos": ["NOUN", "VERB", "SCONJ", "NOUN", "VERB"],
    }
    tree = rayem.load(baseline="prior").parse(
        spacy.tokens.Doc(spacy.blank("en").vocab, words, heads=heads, **labels)
    )
    assert ([edu.text for edu in tree.edus], tree.nuclearity) == (
        ["Prices rose", "as supply fell"],
        ["NS"],
    )
