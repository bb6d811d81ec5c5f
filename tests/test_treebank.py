"""The stored trees, and the tools that part them from their texts and join them again."""

import json
from collections import Counter
from dataclasses import replace

import pytest

import rayem
from rayem.core.errors import RayemError
from rayem.core.forest import from_spans
from rayem.core.relations import GUM, relation_set
from rayem.storage.trees import load_trees
from tests.literal import to_spans
from tests.trees import SAMPLE
from treebank import join, rows
from treebank.add import add
from treebank.label import label
from treebank.lessons import HEADLINE, without_headline

NEWS = list(rows.read(rows.NEWS))


def test_every_stored_tree_is_whole_and_has_known_relations():
    for row in [*NEWS, *list(rows.read(rows.LARGE))[::20]]:
        spans = list(map(tuple, row.spans))
        assert to_spans(from_spans(spans, len(row.edus))) == spans
        assert len(row.labels) == len(spans) == len(row.edus) - 1
        assert {label[3:] for label in row.labels} <= relation_set(GUM).relations.keys()


def test_dev_has_thirty_languages_and_no_translation_of_it_is_trained_on():
    dev, edus = set(), Counter()
    for row in (row for row in NEWS if row.part == "dev"):
        dev.add(rows.article(row.source, row.id))
        edus[row.language] += len(row.edus)
    train = [row for row in [*NEWS, *rows.read(rows.LARGE)] if row.part != "dev"]
    assert not dev & {rows.article(row.source, row.id) for row in train}
    assert len({row.id for row in train}) == len(train)
    assert len(edus) == 30 and min(edus.values()) >= 500


@pytest.fixture
def data(tmp_path, monkeypatch):
    (tmp_path / "text").mkdir()
    (tmp_path / "text/sample.jsonl").write_bytes((SAMPLE / "dev.jsonl").read_bytes())
    for name in ("NEWS", "LARGE"):
        (tmp_path / name).mkdir()
        monkeypatch.setattr(rows, name, tmp_path / name)
    return tmp_path


def test_trees_are_stored_without_text_and_come_back_with_it(data):
    rayem.parse(SAMPLE / "dev.jsonl", data / "trees", workers=0)
    add(str(data), "sample", str(data / "trees"), str(rows.NEWS / "en.jsonl"), "dev")
    assert "Aldermoor" not in (rows.NEWS / "en.jsonl").read_text()
    (data / "rrg/train").mkdir(parents=True)
    for name in ("news_a", "textbook_grit", "textbook_alamo", "fiction_a"):
        (data / f"rrg/train/GUM_{name}.rs3").touch()
    join.gather(data, data / "out")
    taken = sorted(file.name for file in (data / "out/train/trees").iterdir())
    assert taken == ["GUM_news_a.rs3", "GUM_textbook_grit.rs3", "news.jsonl"]
    expected, found = (
        [replace(tree, source="", confidence=None, gaps=None) for tree in load_trees(str(folder))]
        for folder in (data / "trees", data / "out/dev/trees")
    )
    assert found == expected

    text = data / "text/sample.jsonl"
    text.write_text(text.read_text().replace("18,000", "19,000"))
    with pytest.raises(RayemError, match="bridge-closure in sample is not the one labelled"):
        join.gather(data, data / "out")


def row_of(paragraphs, nodes):
    edus = [[k, k + 1] for k in range(len(nodes) + 1)]
    spans, labels = [[i, j] for i, j, _ in nodes], [label for *_, label in nodes]
    return rows.Row("a", "s", "en", "train", "m", "", edus, paragraphs, paragraphs, spans, labels)


def test_a_headline_is_taken_off_only_if_it_heads_all_the_rest():
    body = [(2, 5, "NS b"), (2, 4, "NN c")]
    headed = row_of([0, 2, 4], [(0, 5, HEADLINE), (0, 2, "SN a"), *body])
    expected = row_of([0, 2], [(0, 3, "NS b"), (0, 2, "NN c")])
    assert without_headline(headed) == replace(expected, edus=headed.edus[2:])
    for top, rest in (("NN list", body), (HEADLINE, [(0, 4, "NS b"), (2, 4, "NN c")])):
        other = row_of([0, 2, 4], sorted([(0, 5, top), (0, 2, "SN a"), *rest], key=preorder))
        assert without_headline(other) == other


def preorder(node):
    return node[0], -node[1]


def test_labelling_goes_on_where_it_stopped_and_leaves_labelled_texts_out(data):
    first = json.loads((SAMPLE / "dev.jsonl").read_text().splitlines()[0])
    tree = rayem.load().parse(first)
    rows.write(rows.NEWS / "en.jsonl", [rows.Row.of(tree, first["text"], "sample", "dev")])
    label(str(data), "sample", "200", "en")
    begun = list(rows.read(rows.LARGE))
    label(str(data), "sample", "100000", "en")
    ended = list(rows.read(rows.LARGE))
    assert 0 < len(begun) < len(ended) == 9 and ended[: len(begun)] == begun
    assert first["id"] not in {row.id for row in ended}
