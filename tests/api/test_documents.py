import pandas as pd
import pyarrow as pa
import pytest

import rayem
from rayem.api.tree import Tree
from tests.inputs.files import jsonl, parquet
from tests.trees import tree

ROWS = [
    {"id": 7, "text": "Prices rose because supply fell.", "year": 1987, "source": "AP"},
    {"id": 8, "text": None, "year": 1988, "source": "AP"},
    {"id": 9, "text": " ", "year": 1989, "source": "AP"},
    {"id": None, "text": "Rain fell.", "year": 1990, "source": "UPI"},
]


def load(**options):
    return rayem.load(baseline="prior", annotator="rules", **options)


def test_calling_a_parser_parses():
    parser, text = load(), ROWS[0]["text"]
    assert parser(text) == parser.parse(text)
    assert (parser(["a", "b"]).spans, parser(ROWS[0]).id) == ([(0, 2)], "7")
    assert parser("Half \ud83d here.").edus[0].text == "Half \ufffd here."


@pytest.mark.parametrize(
    "form",
    [
        list,
        pd.DataFrame,
        lambda rows: pd.DataFrame(rows, index=[3, 1, 1, 0]).convert_dtypes(),
        pa.Table.from_pylist,
        pa.RecordBatch.from_pylist,
        lambda rows: pa.Table.from_pylist(rows).to_pydict(),
    ],
)
def test_rows_keep_their_ids_and_columns_and_a_bad_one_loses_nothing(form, caplog):
    found = list(load().parse_many(form(ROWS), on_error="skip"))
    assert [(t.id, len(t.edus), t.columns) for t in found] == [
        ("7", 2, {"year": 1987, "input_source": "AP"}),
        ("3", 1, {"year": 1990, "input_source": "UPI"}),
    ]
    assert "'8': 'text' is missing" in caplog.text and "'9'" in caplog.text


@pytest.mark.parametrize("form", [list, pd.Series, pa.array])
def test_a_column_of_texts_stays_in_step_or_raises_after_the_good_ones(form):
    texts = form([row["text"] for row in ROWS])
    assert [t and t.id for t in load().parse_many(texts, on_error="none")] == ["0", None, None, "3"]
    trees = load().parse_many(texts)
    assert next(trees).id == "0"
    with pytest.raises(rayem.RayemError, match=r"'1'.*on_error"):
        next(trees)


def test_columns_are_named_to_load():
    parser = load(text_column="body", id_column="url", title_column="head", keep_columns="n:page")
    [found] = parser.parse_many([{"url": "u", "head": "Rain", "body": "It fell.", "n": 1, "x": 2}])
    assert (found.id, found.edus[0].title, found.columns) == ("u", True, {"page": 1})


@pytest.mark.parametrize(
    ("documents", "message"),
    [("One text.", "use parse"), (pd.DataFrame({"body": ["a"]}), "'text' .found: 'body'")],
)
def test_mistakes_are_named(documents, message):
    with pytest.raises(rayem.RayemError, match=message):
        list(load().parse_many(documents, on_error="skip"))


@pytest.mark.parametrize(
    ("row", "options"),
    [
        ({"edus": ["Prices rose", "as supply fell.", "It rained."], "paragraphs": [0, 2]}, {}),
        ({"edus": [{"text": "Prices rose"}, {"text": "as supply fell."}]}, {}),
        ({"Text ": "Prices rose because supply fell.", "Head": "Up"}, {"title_column": "head"}),
        ({"text": "<p>Prices rose.</p><p>Supply fell.</p>"}, {}),
        (
            {"story": {"body": ["Prices rose.", "Supply fell."], "year": 1987}},
            {"text_column": "story.body", "keep_columns": "story.year:year"},
        ),
    ],
)
def test_python_reads_a_row_as_the_command_does(tmp_path, row, options):
    def shape(tree):
        return tree.id, tree.edus, tree.spans, tree.paragraphs, tree.columns.get("year")

    rows, parser = [{"ID": " a "} | row], load(**options)
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.jsonl").write_bytes(jsonl(rows))
    (tmp_path / "in/b.parquet").write_bytes(parquet(rows))
    rayem.parse(tmp_path / "in", tmp_path / "out", baseline="prior", annotator="rules", **options)
    found = [*rayem.read_trees(tmp_path / "out"), parser(rows[0])]
    table = pa.Table.from_pylist(rows)
    for form in (rows, table, table.to_pandas(), table.to_pydict()):
        found += parser.parse_many(form)
    assert list(map(shape, found)) == [shape(found[0])] * 7 and found[0].id == "a"
    assert parser(table)["spans"].to_pylist() == [list(map(list, found[0].spans))]


@pytest.mark.parametrize("body", ["<p>Prices <b>rose</b>.</p><p>It rained.</p>", ["Up.", "Wet."]])
def test_a_kept_text_is_what_the_offsets_point_into(tmp_path, body):
    rows, options = (
        [{"id": "a", "Body": body}],
        {"text_column": "body", "keep_columns": "Body:prose"},
    )
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.jsonl").write_bytes(jsonl(rows))
    (tmp_path / "in/b.parquet").write_bytes(parquet(rows))
    rayem.parse(tmp_path / "in", tmp_path / "out", baseline="prior", annotator="rules", **options)
    found = [*rayem.read_trees(tmp_path / "out"), load(**options)(rows[0])]
    cut = [[tree.columns["prose"][edu.start : edu.end] for edu in tree.edus] for tree in found]
    assert cut == [[edu.text for edu in found[0].edus]] * 3


def test_a_table_gains_the_fields_of_its_trees():
    for batch in pd.DataFrame(ROWS), pa.Table.from_pylist(ROWS):
        table = load()(batch)
        assert table["spans"].to_pylist() == [[[0, 2]], None, None, []]
        assert table["rejected"].is_null().to_pylist() == [True, False, False, True]


def test_a_tree_as_a_table_of_edus():
    names = [["span", "cause"], ["attribution", "span"], ["joint"] * 2]
    table = Tree._of(tree("(NS (SN a b) (NN c d))", sentences=[0, 2], relations=names)).to_table()
    columns = ("text", "sentence", "paragraph", "parent", "role", "relation", "depth")
    assert [tuple(row.values()) for row in table.select(columns).to_pylist()] == [
        ("a", 0, None, 1, "S", "attribution", 1),
        ("b", 0, None, None, "N", None, 0),
        ("c", 1, None, 1, "S", "cause", 1),
        ("d", 1, None, 2, "N", "joint", 2),
    ]


def test_the_spacy_component():
    spacy = pytest.importorskip("spacy")
    import rayem.api.spacy_component  # noqa: F401  An installed package needs no import.

    nlp = spacy.blank("en")
    nlp.add_pipe("rayem", config={"baseline": "prior"})
    full, empty = nlp.pipe(["The mill closed.  Nobody was hurt.", ""])
    assert [full.char_span(e.start, e.end).text for e in full._.discourse.edus] == [
        "The mill closed.",
        "Nobody was hurt.",
    ]
    assert empty._.discourse is None
    saved = spacy.tokens.Doc(nlp.vocab).from_bytes(full.to_bytes())
    assert saved._.discourse == nlp(full.text)._.discourse
