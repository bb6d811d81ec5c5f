import pytest
from lxml import etree

from rayem.core.document import Edu
from rayem.core.tree import Tree
from rayem.jobs.view import view
from rayem.report.picture import picture
from tests.trees import SAMPLE, chain, tree

SVG = "{http://www.w3.org/2000/svg}"


def texts(root):
    return [text.text for text in root.iter(f"{SVG}text")]


def test_a_picture_has_the_text_the_relations_and_a_branch_for_each_child():
    names = [["span", "<cause>"], ["joint"] * 2]
    root = etree.fromstring(picture([("a", tree("(NS R&D (NN b c))", relations=names))]))
    assert texts(root) == ["1", "R&D", "<cause>", "2", "b", "joint", "3", "c"]
    dashed = ["stroke-dasharray" in path.attrib for path in root.iter(f"{SVG}path")]
    assert sorted(dashed) == [False, False, False, True]


def test_any_text_and_any_depth_give_well_formed_xml():
    odd = Tree("\x00", "", [Edu("\x1b\uffff]]>"), Edu("")], [(0, 2)])
    root = etree.fromstring(picture([("\x00", odd), ("deep", chain(1500))]))
    assert "\\x1b\ufffd]]>" in texts(root) and int(root.get("width")) < 600


def test_view_draws_the_first_tree_or_the_chosen_ones(tmp_path, caplog):
    trees, out = str(SAMPLE / "dev-trees.jsonl"), tmp_path / "tree.SVG"
    assert view(trees, str(out)) == 1 and "--id" in caplog.text
    assert view(trees, str(out), ids=["rent-cap"], gold=trees) == 1
    assert {"rent-cap", "rent-cap (gold)"} <= set(texts(etree.parse(out)))


@pytest.mark.slow
def test_all_the_text_is_inside_the_picture(show):
    page = show("<div></div>")
    for text in "Wide WORDS and MORE of them, ", "雨が降ったので", "أغلق الميناء بسبب ":
        long = Tree(
            "a", "", [Edu(text * 12), Edu(text)], [(0, 2)], relations=[["a", "elaboration"]]
        )
        page.set_content(picture([("a", long)]))
        frame, drawn = (page.locator(name).bounding_box() for name in ("rect", "svg > g"))
        assert frame["x"] <= drawn["x"]
        assert drawn["x"] + drawn["width"] <= frame["x"] + frame["width"]
