import subprocess
import sys
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rayem.core.document import Document, Record
from rayem.core.errors import RayemError, Rejection
from rayem.core.schemes import scheme_of
from rayem.core.table import to_batch, to_documents, to_table
from rayem.options import InputOptions
from rayem.text import rules
from rayem.text.cutting import cut_by_rules
from rayem.text.preparer import Article, Preparer, check, needs_annotator
from tests.synthetic import conllu, document

PIECES = ["The mill", "closed", " ", "  ", "\n", "\n\n", "\r\n", "\n    ", ". ", ", ", " because "]
PIECES += ["&amp;", "&nbsp;", "&#10;", "# ", "**", "---", "[a](b)", '"', "(", ")", "_!", "好。"]
PIECES += ["😀", "e\u0301", "\u200b", "\x85", "\x1c", "\x9f", "n't", " del ", "```", "> ", "- "]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=30).map("".join)
HARD = [
    "Word",
    "It rained.",
    "It rained and nobody came",
    "Profits (and [losses]) at A&B _! rose {sharply} &lt;AB> (again.",
    "Cafe\u0301s 👩\u200d👩\u200d👧 closed because 🇩🇪 lost.",
    "It rained. " + "and the mill stood " * 500 + "still. It stopped.",
    "Shr 1.20 vs 0.95\n    Net 1,200,000 vs 950,000\n    Revs   14.1   12.0\n",
    "x" * 5000,
    "...",
]


def prepare(text, kind="text", title=None, **options):
    preparer = Preparer(InputOptions(**{"annotator": "rules"} | options))
    return preparer([Record("a", "a.txt", text, kind, title=title)])[0]


def texts(doc):
    return [edu.text for edu in doc.edus]


def assert_tiles(doc, text, title=""):
    assert isinstance(doc, Document), doc
    for whole, in_title in ((text, False), (title, True)):
        edus = [edu for edu in doc.edus if edu.title == in_title]
        assert all(edu.text and whole[edu.start : edu.end] == edu.text for edu in edus)
        assert all(a.end <= b.start for a, b in pairwise(edus))
        if edus or not title:
            assert "".join("".join(edu.text for edu in edus).split()) == "".join(whole.split())
    assert doc.edu_tokens[0] == doc.sentences[0] == doc.paragraphs[0] == 0
    assert all(a < b for a, b in pairwise([*doc.edu_tokens, len(doc.words)]))
    assert set(doc.paragraphs) <= set(doc.sentences)
    assert len(to_batch(to_table([doc])).opens) == len(doc.edus)


@given(text=TEXTS, kind=st.sampled_from(["text", "markdown"]))
def test_edus_tile_any_text(with_each, text, kind):
    text = f"{text}\nword {text}"
    assert_tiles(with_each([Record("a", "a", text, kind)])[0], text)


@settings(max_examples=600)
@given(
    text=TEXTS,
    title=st.just("") | TEXTS,
    kind=st.sampled_from(["text", "markdown"]),
    mode=st.sampled_from(["auto", "blank", "line", "indent", "none"]),
)
@pytest.mark.slow
def test_edus_tile_any_text_and_title_in_any_layout(text, title, kind, mode):
    doc = prepare(text, kind, title, paragraphs=mode, max_sentence_tokens=5)
    if isinstance(doc, Rejection):
        assert doc.reason == "the document is empty."
        assert "mill" not in title + text
    else:
        assert_tiles(doc, text, title)


def test_texts_that_have_broken_other_parsers(with_each):
    inputs = ["", *HARD[:4], " \n\t\n", *HARD[4:]]
    results = with_each([Record(str(k), "a", text) for k, text in enumerate(inputs)])
    assert [result.id for result in results] == list(map(str, range(len(inputs))))
    for text, result in zip(inputs, results, strict=True):
        if text.strip():
            assert_tiles(result, text)
            edges = [*(result.edu_tokens[k] for k in result.sentences), len(result.words)]
            assert max(b - a for a, b in pairwise(edges)) <= 250
        else:
            assert result.reason == "the document is empty."


def test_the_annotator_sees_joined_lines_and_resolved_entities():
    text = "Smith &amp; Sons\r\nwon't sell &lt;SMS>, be&shy;cause\r\n&notes; fell."
    doc = prepare(text, paragraphs="blank")
    assert " ".join(doc.words) == "Smith & Sons wo n't sell < SMS > , because & notes ; fell ."
    assert texts(doc)[0] == "Smith &amp; Sons\r\nwon't sell &lt;SMS>,"


def test_markup_stays_in_the_edus_and_out_of_the_words():
    doc = prepare("# Mill news\n\nIt shut **because [rain](http://a.b) fell**.\n", "markdown")
    assert doc.words == ["Mill", "news", "It", "shut", "because", "rain", "fell", "."]
    assert texts(doc) == ["# Mill news", "It shut", "**because [rain](http://a.b) fell**."]


def test_a_title_column_is_the_first_heading():
    doc = prepare("It rained.", title="Wet day")
    assert [(e.text, e.start, e.end, e.title) for e in doc.edus] == [
        ("Wet day", 0, 7, True),
        ("It rained.", 0, 10, False),
    ]
    assert doc.headings == [1, 0]


def test_a_long_sentence_is_split_at_a_pause():
    doc = prepare("one two three four; five six seven", max_sentence_tokens=6)
    assert (texts(doc), doc.sentences) == (["one two three four;", "five six seven"], [0, 1])


def test_too_many_edus_are_refused_by_name_before_annotation():
    nowhere = {"annotator": "spacy", "annotator_model": "/nowhere"}
    assert "--max-edus" in prepare("It rained all day.\n\n" * 9, max_edus=5, **nowhere).reason


def test_a_document_that_breaks_the_annotator_fails_alone(monkeypatch):
    def tag(self, documents):
        if any("poison" in tokens.words for tokens in documents):
            raise RuntimeError("no such thing\nmore")
        return [tokens.without_syntax() for tokens in documents]

    monkeypatch.setattr(rules.Rules, "tag", tag)
    words = ["one", "two", "poison", "three", "four"]
    results = Preparer(InputOptions(annotator="rules"))([Record(w, w, w) for w in words])
    assert results.pop(2).reason == "annotation failed: RuntimeError: no such thing"
    assert [doc.words for doc in results] == [["one"], ["two"], ["three"], ["four"]]


def test_conllu_needs_no_annotator():
    gold, preparer = document(30), Preparer(InputOptions())
    found = preparer.prepare([Article(Record(gold.id, gold.source, conllu(gold), "conllu"), None)])
    assert (found.documents, found.provenance["annotator"]) == ({0: gold}, "conllu")
    assert not needs_annotator("a.conllu.gz", InputOptions())
    assert needs_annotator("a.conllu", InputOptions(annotator="rules"))
    assert needs_annotator("a.tok", InputOptions())


def test_conllu_with_an_annotator_keeps_its_units(spacy_model):
    gold = document(30)
    for annotator, scheme in (("rules", "none"), ("spacy", "spacy")):
        doc = prepare(conllu(gold), "conllu", annotator=annotator, annotator_model=spacy_model)
        assert (doc.words, doc.edus, doc.sentences) == (gold.words, gold.edus, gold.sentences)
        assert scheme_of(doc.relations) == scheme


def test_resegment_drops_the_marks():
    gold = document(6, sentence=0)
    gold.words = ["mill"] * len(gold.words)
    gold.words[1] = ";"
    assert prepare(conllu(gold), "conllu").edu_tokens == gold.edu_tokens
    assert prepare(conllu(gold), "conllu", resegment=True).edu_tokens == [0, 2]


def test_a_users_own_spacy_document(spacy_model):
    import spacy

    text = "Mill news\n\nThe mill closed  because the river rose. We left."
    for nlp in (spacy.load(spacy_model), spacy.blank("en")):
        found = Preparer(InputOptions()).prepare([Article(Record("a", "a", text), "en", nlp(text))])
        [doc] = to_documents(cut_by_rules(to_table([found.documents[0]])))
        assert texts(doc) == ["Mill news", "The mill closed", "because the river rose.", "We left."]
        assert doc.headings == [1, 0]
        assert_tiles(doc, text)


def test_a_missing_spacy_model_names_the_other_annotators():
    with pytest.raises(RayemError, match=r"eo_core_news_sm.*stanza.*rules"):
        check(InputOptions(annotator="spacy", lang="eo"))


def test_rules_import_no_neural_library():
    code = """
import sys
from rayem.text.preparer import InputOptions, Preparer, Record
assert Preparer(InputOptions(annotator="rules"))([Record("a", "a", "It rained.")])[0].edus
assert not {"torch", "spacy", "stanza"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)
