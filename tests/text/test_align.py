from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rayem.core.document import Record
from rayem.inputs.edus import edu_record
from rayem.inputs.records import read_edus
from rayem.options import InputOptions
from rayem.text.align import locate
from rayem.text.preparer import Article, Preparer
from tests.synthetic import conllu, document


def aligned(text, edus, kind="text", **options):
    preparer = Preparer(InputOptions(annotator="rules" if kind == "text" else None, **options))
    found = preparer.prepare([Article(Record("a", "a.txt", text, kind, edus=edus), "en")])
    return (found.documents | found.rejected)[0], found.notes


def test_text_that_the_edus_leave_out_is_reported():
    text = "ANNA ALT\nAlles neu\n\nEs regnet,\nweil es &amp; kalt ist. Foto: AA"
    doc, notes = aligned(text, ["Alles neu", "Es regnet ,", "weil es & kalt ist ."])
    assert [text[edu.start : edu.end] for edu in doc.edus] == [edu.text for edu in doc.edus]
    assert [edu.text for edu in doc.edus] == ["Alles neu", "Es regnet,", "weil es &amp; kalt ist."]
    assert doc.words[:3] == ["Alles", "neu", "Es"]
    assert notes == ["a.txt: the given EDUs leave out 16 characters in 2 places: 'ANNA ALT'"]


def test_an_edu_wins_over_sentences_paragraphs_and_the_rules():
    edus = ["It shut because it rained. We left. They", "stayed.", "It cleared."]
    doc, notes = aligned("It shut because it rained. We left.\n\nThey stayed. It cleared.", edus)
    assert (len(doc.edus), doc.sentences, doc.paragraphs, notes) == (3, [0, 2], [0], [])


@pytest.mark.parametrize(
    ("edus", "stretches"),
    [
        (["``We won, ''", "he said ."], ['"We won,"', "he said."]),
        (["The colour faded", "as it dried ."], ["The color faded", "as it dried."]),
        (["It cost -LRB- a lot -RRB-", "to mend it ."], ["It cost (a lot)", "to mend it."]),
        (["Yes", "[note]", "it is so ."], ["Yes", "*", "it is so."]),
    ],
)
def test_spelling_may_differ(edus, stretches):
    text = " ".join(stretches)
    assert [text[start:end] for start, end in locate(edus, text)] == stretches


@pytest.mark.parametrize("marks", ["- - -", "***", "# 1 of all"])
def test_an_edu_inside_a_line_may_look_like_layout(marks):
    edus = ["It shut", marks, "We left."]
    doc, notes = aligned(f"It shut {marks}\n\nWe left.", edus)
    assert ([edu.text for edu in doc.edus], notes) == (edus, [])


def test_edus_of_another_text_are_refused():
    doc, _ = aligned("It rained all day. We left.", ["It rained all day.", "Prices fell sharply."])
    assert "EDU 2 ('Prices fell sharply.') is not in the text" in doc.reason
    assert aligned("It rained.", ["It rained.", " "])[0].reason == "EDU 2 is empty."


@given(seed=st.integers(0, 99), cuts=st.sets(st.integers(1, 60), max_size=20))
def test_edus_may_cut_conllu_anywhere(seed, cuts):
    gold = document(15, seed)
    dense = "".join(gold.words)
    edus = [dense[a:b] for a, b in pairwise([0, *sorted(cuts), len(dense)])]
    doc, notes = aligned(conllu(gold), edus, "conllu")
    edges = pairwise([*doc.edu_tokens, len(doc.words)])
    assert (["".join(doc.words[a:b]) for a, b in edges], notes) == (edus, [])
    assert doc.heads.count(-1) == gold.heads.count(-1)


def test_a_plain_list_of_edus(with_each):
    edus = ["The mill closed", "because the\tport paused.", "The bank grew. The crew moved."]
    (doc,) = with_each([edu_record("a", "a", edus, [0, 2])])
    assert ([edu.text for edu in doc.edus], doc.sentences, doc.paragraphs) == (edus, [0, 2], [0, 2])


@pytest.mark.parametrize(
    ("texts", "trees", "kind"),
    [("pcc/text", "pcc/rs3", "text"), ("gcdt/*/conllu", "gcdt", "conllu")],
)
def test_treebanks_align(treebanks, texts, trees, kind):
    leaves = {file.stem: file for file in (treebanks / trees).rglob("*.[dr][is][s3]")}
    files = sorted(treebanks.glob(f"{texts}/*"))
    assert len(files) >= 10
    for file in files:
        with leaves[file.stem].open("rb") as stream:
            ((_, edus),) = read_edus(stream, leaves[file.stem].name, "", InputOptions())
        doc, notes = aligned(file.read_text(), edus, kind)
        assert len(doc.edus) == len(edus)
        assert all(note.split(": ")[-1].isupper() for note in notes)  # only bylines are left out
