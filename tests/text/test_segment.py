import pytest

from rayem.core.document import Record
from rayem.options import InputOptions
from rayem.text.preparer import Preparer

PLAIN = [
    "The mill closed | because the river rose.",
    "If it rains, | the match is off.",
    "The mayor, | who lives nearby, | said | the road would reopen.",
    "Exports fell in May, | the central bank said.",
    "The port | (built in 1902) | is full.",
    'She gave one reason: | "It is too late."',
    "The agency said | winds and frost retarded growth.",
    "MILL <ML> TO SELL UNIT SEEN LOSING MONEY",
    "They sell apples, pears and plums.",
    "The score was 3 – 1 at the break.",
]
NEEDS_SYNTAX = [
    "The council bought the land | to build a school.",
    "The bridge | damaged by the storm | will reopen in June.",
    "The workers want to keep their jobs.",
]


def cut(preparer, marked):
    (doc,) = preparer([Record("a", "a", marked.replace(" | ", " "))])
    return " | ".join(edu.text for edu in doc.edus)


@pytest.mark.parametrize("marked", PLAIN)
def test_without_syntax(with_rules, marked):
    assert cut(with_rules, marked) == marked


def test_without_spaces(with_rules):
    assert (
        cut(with_rules, "河水不断上涨，但是工厂没有关门。") == "河水不断上涨， | 但是工厂没有关门。"
    )


@pytest.mark.parametrize("marked", PLAIN + NEEDS_SYNTAX)
def test_with_spacys_syntax(with_spacy, marked):
    assert cut(with_spacy, marked) == marked


@pytest.mark.parametrize(("annotator", "floor"), [(None, 92), ("spacy", 88), ("rules", 78)])
def test_f1_on_gum(treebanks, spacy_model, annotator, floor):
    files = sorted((treebanks / "gum/dev/conllu").iterdir())
    records = [Record(file.stem, file.name, file.read_text(), "conllu") for file in files]
    options = InputOptions(annotator=annotator, annotator_model=spacy_model, resegment=True)
    gold, found = (
        {(doc.id, token) for doc in Preparer(chosen)(records) for token in doc.edu_tokens}
        for chosen in (InputOptions(), options)
    )
    assert len(gold) == 3634
    assert 100 > 200 * len(gold & found) / (len(gold) + len(found)) >= floor
