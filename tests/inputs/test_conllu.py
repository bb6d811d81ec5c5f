import io

import pytest

from rayem.core.document import Record
from rayem.inputs.records import read_edus, read_records
from rayem.options import InputOptions
from rayem.text.preparer import Preparer


def rows(*lines):
    """Lines of "id form head misc" as CoNLL-U. Comments and blank lines pass as they are."""
    out = []
    for line in lines:
        if line[:1].isdigit():
            id, form, head, misc = [*line.split(), "_"][:4]
            line = "\t".join([id, form, "_", "X", "_", "_", head, "dep", "_", misc])
        out.append(line)
    return "\n".join(out) + "\n"


GUM = rows(
    "# newdoc id = mill",
    "# newpar",
    '# newpar_block = list (2 s) | head rend:::"bold" (1 s)',
    "1 News 0 Discourse=x",
    "",
    "# newpar",
    "# newpar_block = p (2 s)",
    "1-2 It's _",
    "1 It 3 Discourse=y",
    "2 's 3",
    "3 shut 0 SpaceAfter=No",
    "3.1 is _",
    "4 , 3",
    "5 sadly 3 Entity=a|Discourse=z",
    "",
    "# newpar_block = head (1 s)",
    "1-2 zum _",
    "1 zu 3",
    "2 dem 3",
    "3 Glück 0",
)


def load(text, name="in.conllu", **options):
    chosen = InputOptions(**options)
    found = read_records(io.BytesIO(text.encode()), name, name, chosen)
    return [Preparer(chosen)([r])[0] if isinstance(r, Record) else r for r in found]


def test_gums_marks():
    (doc,) = load(GUM)
    assert (doc.id, doc.source) == ("mill", "in.conllu:1")
    assert [edu.text for edu in doc.edus] == ["News", "It's shut,", "sadly zum Glück"]
    assert doc.words == ["News", "It", "'s", "shut", ",", "sadly", "zu", "dem", "Glück"]
    assert doc.heads == [-1, 3, 3, -1, 3, 3, 8, 8, -1]
    # The last EDU crosses a sentence boundary, which merges the two sentences.
    assert (doc.sentences, doc.paragraphs, doc.headings) == ([0, 1], [0, 1], [1, 0])


@pytest.mark.parametrize(
    "saved",
    [
        GUM.replace("\n", "\r\n"),
        "\ufeff" + GUM,
        GUM.replace("\n", " \t\n"),
        GUM.rstrip(),
        GUM.replace("\n\n", "\n\n\n") + "\n\n",
        GUM.replace("# newdoc id = ", "#newdoc_id=").replace("Discourse=y", "Seg=B-Seg"),
        GUM.replace("Discourse=z", "BeginSeg=Yes").replace("Discourse=x", "_"),
    ],
)
def test_files_as_people_save_them(saved):
    assert load(saved) == load(GUM)


@pytest.mark.parametrize(
    ("lines", "reason"),
    [
        (["1 a 2", "2 b 1"], "line 5: the heads form a cycle"),
        (["1 a 1"], "line 5: the heads form a cycle"),
        (["1 a 0", "2 b 7"], "line 6 has the head '7'"),
        (["1 a 0", "1 b 0"], "line 6 has the word id '1' where 2 should come"),
        (["broken line"], "line 5 has 1 tab-separated columns"),
        ([], "the document is empty"),
    ],
)
def test_a_broken_document_costs_only_itself(lines, reason):
    good = ["# newdoc id = good", "1 a 0", ""]
    first, bad, last = load(rows(*good, "# newdoc id = bad", *lines, "", *good))
    assert (bad.id, bad.source) == ("bad", "in.conllu:4")
    assert bad.reason.startswith(reason)
    assert first.id == last.id == "good"
    assert first.source != last.source


def test_ids_without_newdoc():
    docs = load(rows("# global.columns = ID", "1 a 0", "", "# newdoc", "1 b 0"), "x/in.conllu")
    assert [doc.id for doc in docs] == ["x/in", "x/in.conllu:4"]


def test_an_oversized_document_costs_only_itself():
    large, small = load(GUM + "\n" + rows("# newdoc id = b", "1 a 0"), max_document_bytes=100)
    assert "--max-document-bytes" in large.reason
    assert small.words == ["a"]


def test_disrpt_tok_gets_sentences():
    words = ["It", "shut", "as", "planned", ".", "We", "left", "."]
    marks = {0: "BeginSeg=Yes", 2: "BeginSeg=Yes", 5: "BeginSeg=Yes"}
    lines = [
        f"{k + 1}\t{word}" + "\t_" * 7 + f"\t{marks.get(k, '_')}" for k, word in enumerate(words)
    ]
    text = "\n".join(["# newdoc_id = a", *lines])
    (doc,) = load(text, "in.tok", annotator="rules")
    assert (doc.edu_tokens, doc.sentences) == ([0, 2, 5], [0, 2])
    assert list(read_edus(io.BytesIO(text.encode()), "in.tok", "", InputOptions())) == [
        ("a", ["It shut", "as planned .", "We left ."])
    ]
