import pytest

from rayem.core.document import Edu
from rayem.core.text import printable
from rayem.core.tree import Tree
from tests.trees import chain, tree


def test_walking():
    nodes = tree("(SN title (NNN a b c))", paragraphs=[0, 1]).walk()
    assert [(n.text, n.role, n.nuclearity, n.depth, len(n.children)) for n in nodes][:4] == [
        ("title\n\na b c", None, "SN", 0, 2),
        ("title", "S", None, 1, 0),
        ("a b c", "N", "NNN", 1, 3),
        ("a", "N", None, 2, 0),
    ]


def test_no_space_is_put_where_the_text_had_none():
    assert Tree("a", "", [Edu("雨，", 0, 2), Edu("停。", 2, 4)], [(0, 2)]).root.text == "雨，停。"


@pytest.mark.parametrize("side", ["left", "right"])
def test_a_deep_tree(side):
    assert max(node.depth for node in chain(5001, side).walk()) == 5000


def test_printable():
    assert printable("a\x1b[2J\x9b\u202eb\nعربي\u200d é") == "a\\x1b[2J\\x9b\\u202eb عربي\u200d é"
