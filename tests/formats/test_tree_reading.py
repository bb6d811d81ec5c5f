import gzip
import json

import pyarrow as pa
import pytest

from rayem.core.errors import BadDocumentError
from rayem.formats import tree_table
from rayem.formats import trees as formats
from rayem.formats.trees import write_trees
from rayem.storage.trees import index_trees, load_trees
from tests.trees import read, tree

LDC = """( Root (span 1 3)
  ( Nucleus (leaf 1) (rel2par span) (text _!Sales (net) rose_ .<P>_!) )
  ( Satellite (span 2 3) (rel2par elaboration-additional)
    ( Nucleus (leaf 2) (rel2par List) (text _!a blank: ___!) )//TT_ERR
    ( Nucleus (leaf 3) (rel2par List) (text _!Costs fell.<P>_!//TT_ERR) )
  )
)
"""


def rs3(body, before=""):
    header = '<rel name="cause" type="rst"/><rel name="list" type="multinuc"/>'
    return (
        f"{before}<rst><header><relations>{header}</relations></header>\n<body>{body}</body></rst>"
    )


def rsd(*rows):
    return "".join(f"{id}\ttext\t0\t_\t_\t_\t{head}\tcause_r\t_\t_\n" for id, head in rows)


def row(**fields):
    return json.dumps({"id": "a", "edus": [{"text": "x"}] * 3, "spans": [[0, 3]]} | fields)


def test_dis_as_ldc_ships_it():
    (found,) = read(LDC, "TRAINING/wsj_0600.out.dis")
    assert found.id == "TRAINING/wsj_0600"
    assert [edu.text for edu in found.edus] == ["Sales (net) rose_ .", "a blank: __", "Costs fell."]
    assert (found.spans, found.paragraphs) == ([(0, 3), (1, 3)], [0, 1])
    assert found.nuclearity == ["NS", "NN"]
    assert found.relations == [["span", "elaboration-additional"], ["List", "List"]]


def test_rs3_keeps_file_order_and_joins_roots():
    body = """<segment id="9">Headline</segment>
        <segment id="7" parent="2" relname="cause"> Before </segment>
        <segment id="2">Core</segment>
        <segment id="1" parent="2" relname="cause">After</segment><group id="5" type="span"/>"""
    (found,) = read(rs3(body), "a.rs3")
    assert [edu.text for edu in found.edus] == ["Headline", "Before", "Core", "After"]
    assert (found.spans, found.nuclearity, found.joined) == ([(0, 4), (1, 4)], ["NN", "SNS"], True)


def test_rs3_resolves_no_outside_entity(tmp_path):
    (tmp_path / "private").write_text("private words")
    doctype = f'<!DOCTYPE rst [<!ENTITY x SYSTEM "{(tmp_path / "private").as_uri()}">]>'
    with pytest.raises(BadDocumentError, match="resolves no entities") as error:
        read(rs3('<segment id="1">&x;</segment>', doctype), "a.rs3")
    assert "private words" not in str(error.value)


def test_rs3_follows_its_declared_encoding():
    data = rs3('<segment id="1">Straße</segment>', '<?xml version="1.0" encoding="latin1"?>')
    assert read(data.encode("latin1"), "a.rs3")[0].edus[0].text == "Straße"


@pytest.mark.parametrize("format", ["jsonl", "brackets", "dis", "rs3", "rsd"])
def test_files_as_people_save_them(format):
    clean = write_trees([tree("(NS one (NN two_words three))")], format)
    saved = b"\xef\xbb\xbf" + clean.replace(b"\n", b"  \r\n") + b"\r\n"
    (expected,) = read(clean, f"a.{format}")
    for data, name in (saved, format.upper()), (gzip.compress(clean), f"{format}.gz"):
        (found,) = read(data, f"a.{name}")
        assert vars(found) | {"source": ""} == vars(expected) | {"source": ""}


def test_a_compressed_file_has_a_limit(monkeypatch):
    monkeypatch.setattr(formats, "MAX_UNPACKED", 1000)
    with pytest.raises(BadDocumentError, match="unpacks to over 1,000 bytes"):
        read(gzip.compress(b" " * 1001), "a.dis.gz")


BROKEN = [
    ("a.dis", LDC[:-2], "a.dis:1: .*never closed"),
    ("a.dis", LDC + ")", "a.dis:8: .*unexpected"),
    ("a.dis", LDC.replace("span 2 3", "span 2 4"), "a.dis:3: .*claims EDUs 2 to 4"),
    ("a.dis", LDC.replace("Costs", "Cöst").encode("latin1"), "a.dis:5: .*not UTF-8"),
    ("a.dis", "", "no EDUs"),
    ("a.dis.gz", LDC, "not whole gzip"),
    ("a.rs3", "<rst>\n<body>", "a.rs3:2: .*XML"),
    ("a.rs3", rs3('<segment id="1" parent="4"/>'), "a.rs3:2: .*parent '4'"),
    ("a.rs3", rs3('<segment id="1"/><segment id="1"/>'), "used twice"),
    ("a.rs3", rs3('<segment id="1" parent="2"/><segment id="2" parent="1"/>'), "cycle"),
    ("a.rsd", rsd((1, 0), (2, 3), (3, 2)), "a.rsd:2: .*cycle"),
    ("a.rsd", rsd((1, 0), (2, 7)), "a.rsd:2: .*head '7'"),
    ("a.rsd", rsd((1, 3), (2, 0), (3, 2)), "continuous"),
    ("a.rsd", "1 text 0", "a.rsd:1: .*1 tab-separated"),
    ("a.brackets", "(X (EDU a))\n(X (EDU a)", "a.brackets:2: .*never closed"),
    ("a.brackets", "(X a (EDU b))", "in no EDU"),
    ("a.jsonl", row() + "\n{", "a.jsonl:2: .*Invalid JSON"),
    ("a.jsonl", '{"id": "a", "text": "raw"}', "no 'edus'.*rayem parse"),
    ("a.jsonl", row(spans=[[0, 2]]), "must be the root"),
    ("a.jsonl", row(spans=[[0, 3], [0, 2], [1, 3]]), r"span \[1, 3\] does not fit"),
    ("a.jsonl", row(spans=[[0, 3], [0, 3]]), "does not fit"),
    ("a.jsonl", row(spans=[[0, 3], [1, 4]]), "does not fit"),
    ("a.jsonl", row(nuclearity=["NS"]), "one item a child"),
    ("a.jsonl", row(nuclearity=["NXS"]), "nuclearity.0"),
    ("a.jsonl", row(sentences=[0, 3]), "sentences must"),
    ("a.jsonl", "[" * 5000, "a.jsonl:1"),
    ("a.parquet", "not Parquet", "not readable Parquet"),
]


@pytest.mark.parametrize(("name", "data", "message"), BROKEN, ids=[b[2] for b in BROKEN])
def test_a_broken_file_is_named_with_its_line_and_cause(name, data, message):
    with pytest.raises(BadDocumentError, match=message):
        read(data, name)


@pytest.mark.parametrize("folder", ["rs4", "rsd"])
def test_gum_reads_alike_in_every_format(treebanks, folder):
    def facts(name):
        found = index_trees(load_trees(treebanks / "gum/dev" / name))
        return {id: (t.edus, t.spans, t.nuclearity, t.relations) for id, t in found.items()}

    expected = facts("dis-nary")
    assert (len(expected), sum(len(spans) for _, spans, _, _ in expected.values())) == (30, 3332)
    assert facts(folder) == expected


def test_gcdt_and_pcc_load(treebanks):
    assert len(list(load_trees(treebanks / "gcdt"))) == 50
    assert [found.joined for found in load_trees(treebanks / "pcc/rs3")] == [True] * 10


def test_lines_that_end_in_a_bare_carriage_return():
    (found,) = read(rsd((1, 0), (2, 1)).replace("\n", "\r"), "a.rsd")
    assert found.spans == [(0, 2)]


def test_parquet_with_a_damaged_column_name():
    data = write_trees([tree("(NS a b)")], "parquet").replace(b"nuclearity", b"nucle\xffrity")
    with pytest.raises(BadDocumentError, match="not readable Parquet"):
        read(data, "a.parquet")


def test_parquet_with_a_date_that_python_cannot_hold():
    table = tree_table.from_trees([tree("(NS a b)")])
    table = table.append_column("day", pa.array([2**30], pa.date32()))
    with pytest.raises(BadDocumentError, match=r"a\.parquet.*not readable Parquet"):
        read(tree_table.parquet(table), "a.parquet")


def test_rs3_with_bare_ampersands_keeps_every_character():
    text = "AT&T &amp; ?a=1&b=2 &#233; <![CDATA[R&D]]> &"
    (found,) = read(rs3(f'<segment id="1">{text}</segment>'), "a.rs3")
    assert found.edus[0].text == "AT&T & ?a=1&b=2 é R&D &"


@pytest.mark.parametrize("around", ["{}", "({})", "[{}]", "( {} )", "(DOC=a {})"])
@pytest.mark.parametrize(
    "notation", ["ParseTree('Joint[N][N]', ['rain', 'wind'])", "(Joint[N][N] _!rain_! _!wind_!)"]
)
def test_another_parsers_brackets_are_never_read_as_one_edu(around, notation):
    with pytest.raises(BadDocumentError, match=r"HILDA|unexpected '\['"):
        read(around.format(notation), "a.brackets")
