import json
import re
from dataclasses import replace
from pathlib import PurePosixPath

import nltk
import pyarrow as pa
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from rayem.core.document import Edu
from rayem.core.errors import BadDocumentError
from rayem.core.tree import Tree
from rayem.formats.tree_table import from_trees, to_trees, write_table
from rayem.formats.trees import FORMATS, PER_DOCUMENT, file_name, write_trees
from tests.trees import SAMPLE, chain, read, texts, tree, trees


def there_and_back(original, format):
    (back,) = read(write_trees([original], format), file_name(original.id, format))
    return replace(back, source=original.source)


@pytest.mark.parametrize("format", FORMATS)
@settings(max_examples=100)
@given(trees(satellites=3))
def test_any_tree_comes_back(format, original):
    assert there_and_back(original, format) == original


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("side", ["left", "right"])
def test_a_tree_5000_deep_comes_back_and_its_file_is_small(format, side):
    deep = chain(5001, side)
    assert there_and_back(deep, format) == deep
    assert len(write_trees([deep], format)) < 500 * 5001


@pytest.mark.parametrize("format", ["jsonl", "parquet"])
def test_offsets_boundaries_and_columns_come_back(format):
    edus = [Edu("Title", 0, 5, True), Edu("One.", 0, 4), Edu("Two.", 5, 9)]
    columns = {"year": 1987, "tags": ["a"], "note": None}
    full = Tree(
        "a", "in:1", edus, [(0, 3)], sentences=[0, 1, 2], paragraphs=[0, 1], columns=columns
    )
    assert read(write_trees([full, full], format), f"x.{format}") == [full, full]


PARSED = tree(
    "(NS a (NN b c))",
    model="en@0123abcd",
    relations=[["span", "causal"], ["joint", "joint"]],
    fine_relations=[["span", "causal-cause"], ["joint-list", "joint-list"]],
    confidence=[1.0, 0.37],
)


@pytest.mark.parametrize("format", FORMATS)
def test_what_a_model_adds_comes_back_and_a_treebanks_format_gets_the_fine_relations(format):
    back = there_and_back(PARSED, format)
    if format in ("jsonl", "parquet"):
        assert back == PARSED
        satellite = back.root.children[1]
        assert (satellite.fine_relation, satellite.confidence) == ("causal-cause", 0.37)
    else:
        assert back.relations == PARSED.fine_relations
    assert write_table(from_trees([PARSED]), "jsonl") == write_trees([PARSED], "jsonl")


@pytest.mark.parametrize("format", ["jsonl", "parquet"])
@pytest.mark.parametrize(
    "kept",
    [
        {"language": "English"},
        {"confidence": [0.5, 0.5], "model": 3},
        {"language": "de", "model": "T", "confidence": 0.9, "fine_relations": "none"},
    ],
)
def test_a_kept_column_of_an_earlier_format_keeps_a_later_fields_name(format, kept):
    row = {"id": "a", "source": "s", "edus": [{"text": "a"}], "spans": []} | kept
    [stored] = read(json.dumps(row), "a.jsonl")
    assert stored.columns == there_and_back(stored, format).columns == kept
    assert json.loads(write_trees([stored], "jsonl")) == row | {"sentences": [], "paragraphs": []}


@pytest.mark.parametrize("format", FORMATS)
def test_a_tree_without_nuclearity(format):
    back = there_and_back(tree("(X a (X b c))"), format)
    assert back.nuclearity == (["NN", "NN"] if format in PER_DOCUMENT else None)
    assert (back.spans, back.relations) == ([(0, 3), (1, 3)], None)


@pytest.mark.parametrize("format", ["rs3", "rsd"])
def test_a_satellite_of_several_nuclei_gets_a_node_of_its_own(format):
    assert there_and_back(tree("(NNS a b c)"), format) == tree("(NS (NN a b) c)")


@given(st.lists(trees(), max_size=4), texts, st.integers(0, 2))
def test_the_fast_jsonl_equals_the_plain_one(some, note, skip):
    some = [replace(t, columns={"note": note, "n": k}) for k, t in enumerate(some)]
    some += [
        Tree("b", "s", [Edu(note, 0, 3, True), Edu("x")], [(0, 2)], columns={"note": "", "n": 0})
    ]
    table = from_trees(some).slice(skip)
    assert write_table(table, "jsonl") == write_trees(some[skip:], "jsonl")
    assert list(to_trees(table)) == some[skip:]


def test_text_that_was_left_out_is_not_written():
    table = from_trees([Tree("a", "s", [Edu(None, 0, 4)], [])])
    assert json.loads(write_table(table, "jsonl"))["edus"] == [{"start": 0, "end": 4}]
    assert read(write_table(table, "parquet"), "a.parquet")[0].edus == [Edu("", 0, 4)]


def test_awkward_columns_are_still_written():
    table = from_trees([tree("a")]).append_column("score", pa.array([float("nan")]))
    assert json.loads(write_table(table, "jsonl"))["score"] is None
    mixed = [tree("a", columns={"n": value, "empty": {}}) for value in (1, "x")]
    back = read(write_trees(mixed, "parquet"), "a.parquet")
    assert [t.columns for t in back] == [{"n": "1", "empty": "{}"}, {"n": "x", "empty": "{}"}]


@pytest.mark.parametrize("format", [f for f in FORMATS if f != "parquet"])
def test_no_control_character_is_written(format):
    written = write_trees([Tree("\x1b", "", [Edu("a\x1b[2J\x9b\u202e\x7fb")], [])], format).decode()
    assert not set(written) & set("\x1b\x9b\u202e\x7f")


parts = st.sampled_from(
    ["..", ".", "/", "_", "%", "%2E", "%/+", ".out", ".DIS", ".gz", "語" * 70, "a"]
)


@settings(max_examples=300)
@given(st.lists(parts, max_size=3).map("".join) | texts)
@example("../x")
@example("a" * 200 + "_b")
@example("a.dis/b")
def test_a_file_name_is_safe_and_gives_its_id_back(id):
    name = file_name(id, "dis")
    assert PurePosixPath(name).parts == tuple(name.split("/"))
    assert all(part[0] not in "._" and len(part.encode()) < 256 for part in name.split("/"))
    assert ".dis/" not in name.lower()
    assert read("( Root (leaf 1) (text _!a_!) )", name)[0].id == id


def test_plain_ids_name_their_files_and_endless_ones_are_refused():
    assert file_name("1987/día 3.v2", "rs3") == "1987/día 3.v2.rs3"
    with pytest.raises(BadDocumentError, match="too long"):
        file_name("a" * 1000, "dis")


@given(trees())
def test_nltk_reads_our_brackets(original):
    parsed = nltk.Tree.fromstring(write_trees([original], "brackets").decode())
    widths = [len(list(node.subtrees(lambda n: n.label() == "EDU"))) for node in parsed.subtrees()]
    assert widths[1:] == [node.end - node.start for node in original.walk()]


def test_nltk_sees_the_words():
    written = write_trees([tree("(NS AT&T_rose sharply)")], "brackets").decode()
    assert nltk.Tree.fromstring(written).leaves() == ["AT&T", "rose", "sharply"]


@pytest.mark.slow
def test_rst2dep_reads_our_rs3_as_our_rsd_and_back():
    from rst2dep import make_rsd, rsd2rs3

    def columns(rsd):
        return [[line.split("\t")[k] for k in (0, 1, 6, 7)] for line in rsd.splitlines() if line]

    for sample in read((SAMPLE / "dev-trees.jsonl").read_bytes(), "a.jsonl"):
        rs3, rsd = (write_trees([sample], format).decode() for format in ("rs3", "rsd"))
        assert columns(make_rsd(rs3, as_text=True)) == columns(rsd)
        assert {row[3] for row in columns(rsd)} <= {"ROOT", "unlabeled_r", "unlabeled_m"}
        # rsd2rs3 cannot tell a satellite from a nucleus whose relation has the same name.
        (theirs,) = read(rsd2rs3(rsd.replace("unlabeled_m", "list_m")), "a.rs3")
        assert (theirs.spans, theirs.nuclearity) == (sample.spans, sample.nuclearity)


def test_rs3_declares_each_relation_with_its_kind():
    names = [["span", "adversative"], ["adversative"] * 2, ["attribution", "span"]]
    original = tree("(NS (NN a b) (SN c d))", relations=names)
    assert re.findall('<rel name="(.*)" type="(.*)"', write_trees([original], "rs3").decode()) == [
        ("adversative", "multinuc"),
        ("adversative", "rst"),
        ("attribution", "rst"),
    ]
    assert there_and_back(original, "rs3") == original
