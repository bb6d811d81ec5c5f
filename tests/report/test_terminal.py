import pytest

from rayem.core.document import Edu
from rayem.core.tree import Tree
from rayem.report.terminal import draw
from tests.trees import chain, tree


def test_a_drawing():
    story = tree("(NS (SN a b) (NNN (NS the_ferry_stayed_in_port_for_the_whole_day d) e f))", "id")
    assert draw(story, 40).splitlines() == [
        "id",
        "┬N┬S─ a",
        "│ ╰N─ b",
        "╰S┬N┬N─ the ferry stayed in port for the",
        "  │ │   whole day",
        "  │ ╰S─ d",
        "  ├N─ e",
        "  ╰N─ f",
    ]


def test_control_characters_are_spelt_out():
    assert draw(Tree("\x1b]0;", "", [Edu("a\x1b[2J\nb")], [])) == "\\x1b]0;\n─ a\\x1b[2J b"


@pytest.mark.parametrize("side", ["left", "right"])
def test_a_deep_tree_stays_narrow(side):
    lines = draw(chain(5001, side), 100).splitlines()[1:]
    assert [line.split()[-1] for line in lines] == [str(k) for k in range(5001)]
    assert max(map(len, lines)) < 80


def test_relations_stand_on_their_branches():
    names = [["span", "cause"], ["attribution", "span"], ["joint"] * 2, ["span", "\x1b"]]
    assert draw(tree("(NS (SN a b) (NN (NS c d) e))", "id", relations=names)).splitlines() == [
        "id",
        "┬N┬S─ [attribution] a",
        "│ ╰N─ b",
        "╰S╮ [cause]",
        "  ├N╮ [joint]",
        "  │ ├N─ c",
        "  │ ╰S─ [\\x1b] d",
        "  ╰N─ [joint] e",
    ]


def test_an_empty_edu_gets_no_invented_text():
    empty = Tree("id", "", [Edu(""), Edu("", 4, 9)], [(0, 2)])
    assert draw(empty).splitlines() == ["id", "┬──", "╰── (characters 4 to 9)"]
