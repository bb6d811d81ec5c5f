import textwrap

import pytest

from rayem.text.layout import paragraphs

FIRST = (
    "The harbour board voted on Monday to dredge the eastern channel, which has silted up. "
    "Work is to start in May and will close two of the berths for most of the summer."
)
SECOND = (
    "Fishing crews, who had asked for a winter start, said that they would land their catch in "
    "Westport instead. The board has offered to pay for the fuel."
)
THIRD = "A second vote on the price is due in March."
BODY = [FIRST, SECOND, THIRD]
TITLED = [(1, "Channel to be dredged"), *((0, paragraph) for paragraph in BODY)]


def found(text, mode="auto", markdown=False):
    units = paragraphs(text, mode, markdown=markdown)
    return [(p.rank, " ".join(text[p.start : p.end].split())) for p in units]


def wrapped(text, first="", rest=""):
    return textwrap.fill(text, 62, initial_indent=first, subsequent_indent=rest)


LAYOUTS = {
    "blank lines": "\n\n".join(BODY),
    "one line each": "\n".join(BODY),
    "wrapped, blank lines": "\n\n".join(map(wrapped, BODY)),
    "wrapped, indents": "\n".join(wrapped(p, "    ") for p in BODY),
    "wrapped, tabs": "\n".join(wrapped(p, "\t") for p in BODY),
    "wrapped, short last lines": "\n".join(map(wrapped, BODY)),
    "wire": "\n".join(wrapped(p, "  " if p == FIRST else "      ", "  ") for p in BODY),
    "a sentence a line": "\n\n".join(p.replace(". ", ".\n") for p in BODY),
}


@pytest.mark.parametrize("name", LAYOUTS)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", " \t\n", "\r"])
def test_each_layout_gives_the_same_paragraphs(name, line_end):
    for title in ("", "Channel to be dredged\n", "\nChannel to be dredged\n\n"):
        text = (title + LAYOUTS[name] + "\n").replace("\n", line_end)
        assert found(text) == TITLED[not title :]


def test_the_option_overrides_the_guess():
    text = "It rained.\n  We left.\nThey stayed.\n\nIt cleared."
    counts = {mode: len(found(text, mode)) for mode in ("line", "indent", "blank", "none")}
    assert counts == {"line": 4, "indent": 3, "blank": 2, "none": 1}


def test_short_lines_above_prose_are_headings():
    text = f"Harbour\n\n{FIRST}\n\n2. The crews\n\n{SECOND}\n\nThe price\n{THIRD}\n\nBy a reporter"
    assert [rank for rank, _ in found(text)] == [1, 0, 2, 0, 2, 0, 0]


def test_rows_of_a_table_are_not_headings():
    text = "MILL &lt;ML> YEAR NET\n  Shr one ct\n      Net 186,000\n      Revs 10.7 mln\n"
    assert [rank for rank, _ in found(text + "      NOTE: Year ends in May.")] == [1, 0, 0, 0, 0]


def test_a_short_text_has_no_title():
    assert found("It rained") == [(0, "It rained")]
    assert found("It rained.\n\nWe left.") == [(0, "It rained."), (0, "We left.")]


def test_an_indented_quotation_and_a_wrapped_item_stay_whole():
    text = "\n\n".join(
        [wrapped(FIRST), wrapped(SECOND, "    ", "    "), wrapped(FIRST, "- ", "  ")]
    )
    assert found(text) == [(0, FIRST), (0, SECOND), (0, "- " + FIRST)]


def test_markdown():
    text = "---\nlang: en\n---\n# Port\nIt is\nold.\n### Costs\n- one\n- two\n\nFees\n----\n"
    text += "```\n# code\n\nmore\n```\nShort line\n\nThe end."
    assert found(text, markdown=True) == [
        (1, "# Port"),
        (0, "It is old."),
        (3, "### Costs"),
        (0, "- one"),
        (0, "- two"),
        (2, "Fees ----"),
        (0, "``` # code more ```"),
        (0, "Short line"),
        (0, "The end."),
    ]


def test_chinese_lines():
    first, second = "港务局周一决定疏浚东航道，工程将于五月开始。", "渔民表示，他们将改在西港卸货。"
    assert found(f"航道疏浚\n{first}\n{second}") == [(1, "航道疏浚"), (0, first), (0, second)]
