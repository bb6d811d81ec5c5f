"""JSON, TSV, SGML and archives, and files that are not what their names say."""

import bz2
import gzip
import json
import lzma
import re
import tarfile
from importlib import import_module
from typing import get_args

import pyarrow as pa
import pytest

from rayem.core.errors import FailedFile, Rejection, Skipped
from rayem.inputs.table import FORMATS
from rayem.options.reading import InputFormat
from tests.inputs.files import jsonl, page, parquet, read, response, tar, zipped

ROWS = [{"id": "a", "text": "It rained. ]"}, {"id": "b", "text": "We left."}]
GIGAWORD = """<DOC id="W.1" type="story" >
<HEADLINE>
Mill &amp; dam sold
</HEADLINE>
<DATELINE>ELM, May 2</DATELINE>
<TEXT>
<P>
The mill was
sold.
</P>
<P>
Output is < 3.
</P>
</TEXT>
</DOC>
"""
TREC = """<DOC><DOCNO> T-7 </DOCNO><HL> Rates fall </HL>
<LP>   Rates fell.
   Bonds rose.</LP><TEXT>   A well&hyph;known <F P=1>bank</F> agreed.</TEXT></DOC>"""


def pairs(records):
    return [{"id": record.id, "text": record.text} for record in records]


def test_every_format_in_the_table_has_a_reader_and_can_be_asked_for():
    assert set(get_args(InputFormat)) == {"auto", *FORMATS} - {"tree"}
    assert all(import_module(f"rayem.inputs.{kind.reader}").read for kind in FORMATS.values())


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(ROWS),
        "\ufeff" + json.dumps(ROWS, indent=1).replace("\n", "\r\n"),
        json.dumps(ROWS, indent=1).replace("}\n]", "},\n]"),
        "\n".join(json.dumps(row, indent=1) for row in ROWS),
        jsonl(ROWS),
        json.dumps({"status": "ok", "articles": ROWS}),
        json.dumps({"status": "ok", "articles": ROWS}, indent=1),
        jsonl({"page": k, "articles": [row]} for k, row in enumerate(ROWS)),
        json.dumps([row | {"score": float("nan"), "key": 2**70} for row in ROWS]),
        json.dumps({row["id"]: {"text": row["text"]} for row in ROWS}),
        json.dumps({name: {k: row[name] for k, row in enumerate(ROWS)} for name in ROWS[0]}),
    ],
)
def test_json_of_any_shape(text):
    assert pairs(read(text, "a.json")) == ROWS


def test_one_object_with_carriage_returns():
    found = read('{\r "id": "a",\r "text": "Go."\r}\r', "a.json")
    assert pairs(found) == [{"id": "a", "text": "Go."}]


def test_a_long_array_is_streamed_and_a_break_names_its_line():
    rows = [{"id": str(k), "text": "é\\" * (k % 900 + 1), "n": -1.5e-7} for k in range(400)]
    text = json.dumps(rows, indent=1)
    assert [record.text for record in read(text, "a.json")] == [row["text"] for row in rows]
    *good, last = read(text.replace('"id": "300"', "id"), "a.json")
    assert (len(good), type(last)) == (300, FailedFile)
    assert "broken JSON in line 1503" in last.reason


def test_dotted_paths_lists_of_paragraphs_and_half_characters():
    row = {"meta": {"url": "u"}, "story": {"body": ["One \ud83d.", None, "Two."]}, "a.b": 1}
    options = {"text_column": "story.body", "id_column": "meta.url", "keep_columns": "a.b"}
    whole = row | {"story": {"body": ["One \ufffd.", "Two."]}}
    for data, name in ((jsonl([row]), "a.jsonl"), (parquet([whole]), "a.parquet")):
        [found] = read(data, name, **options)
        assert (found.id, found.text, found.columns) == ("u", "One \ufffd.\n\nTwo.", {"a.b": 1})
    assert "'story.body'" in read(jsonl([row]), "a.jsonl")[0].reason


@pytest.mark.parametrize(
    "lines, texts",
    [
        (
            'a\t"It burst.\nb\tCrews came.\nc\tIt is 12"\n',
            ['"It burst.', "Crews came.", 'It is 12"'],
        ),
        ('a\t"Go," he said.\nb\t"No."\n', ['"Go," he said.', '"No."']),
        ('a\tPlain.\nb\t"Two\nlines, ""quoted"""\n', ["Plain.", 'Two\nlines, "quoted"']),
    ],
)
def test_tsv_has_quoting_only_if_every_quote_fits_it(lines, texts):
    assert [record.text for record in read("id\ttext\n" + lines, "a.tsv")] == texts


def test_a_lead_inside_the_text_of_newswire():
    [found] = read(
        "<DOC><TEXT>First.<P><LP>Lead.</LP><P>Rest.</TEXT><END>Last line</END></DOC>", "a.sgm"
    )
    assert (found.text, sum(found.left_out.values())) == ("First.\n\nLead.\n\nRest.", 2)


def test_newswire():
    first, second = read(GIGAWORD + TREC, "a.sgml", keep_columns="type,dateline")
    assert (first.id, first.title) == ("W.1", "Mill & dam sold")
    assert first.text == "The mill was sold.\n\nOutput is < 3."
    assert first.columns == {"type": "story", "dateline": "ELM, May 2"}
    assert (second.id, second.title, second.source) == ("T-7", "Rates fall", "a.sgml:16")
    assert second.text == "   Rates fell.\n   Bonds rose.\n\n   A well-known bank agreed."
    unclosed, kept = read(GIGAWORD.replace("</DOC>", "") + TREC, "a.sgml")
    assert ("has no </DOC>" in unclosed.reason, kept.id) == (True, "T-7")


@pytest.mark.parametrize(
    "suffix, pack",
    [
        (".zip", zipped),
        (".tar", tar),
        (".tgz", lambda members: gzip.compress(tar(members))),
        (".tar.bz2", lambda members: bz2.compress(tar(members))),
        (".tar.xz", lambda members: lzma.compress(tar(members))),
    ],
)
def test_an_archive_of_any_formats(suffix, pack):
    members = {
        "./../x/one.txt": b"Hi.",
        "__MACOSX/x/._one.txt": b"\0\5",
        "x/.DS_Store": b"\0",
        "cut.jsonl.gz": gzip.compress(jsonl(ROWS))[:-4],
        "year=2024/rows.parquet": parquet(ROWS),
        "inner.zip": zipped({"page.html": page()}),
    }
    *found, last = read(pack(members), f"in{suffix}", keep_columns="year")
    kept = [item for item in found if not isinstance(item, Skipped)]
    assert [item.id for item in kept] == ["in/x/one", "a", "b", "a", "b", "in/inner/page"]
    assert (kept[0].source, kept[3].columns) == (f"in{suffix}/x/one.txt", {"year": "2024"})
    assert len(found) - len(kept) == 2
    assert (type(last), last.source) == (FailedFile, f"in{suffix}")
    assert last.reason.startswith("cut.jsonl.gz: damaged after")


def test_the_limits_hold_inside_archives():
    data = zipped({"large.txt": b"a" * 10**6, "small": jsonl(ROWS)})
    large, *rows = read(data, "a.zip", max_document_bytes=999, input_format="jsonl")
    assert ("--max-document-bytes" in large.reason, pairs(rows)) == (True, ROWS)
    [bomb] = read(data, "a.zip", max_unpacked_bytes=9999)
    assert "--max-unpacked-bytes" in bomb.reason
    for _ in range(3):
        data = zipped({"a.zip": data})
    assert "nested more than 3 deep" in read(data, "a.zip")[0].reason


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_only_the_last_member_of_a_name_is_read():
    members = {"a.txt": b"Old.", "b.txt": b"Other.", "./a.txt": b"New."}
    archives = {
        "a.tar": tar(members),
        "a.tgz": gzip.compress(tar(members)),
        "a.zip": zipped(members),
    }
    for name, data in archives.items():
        skipped, *found = read(data, name)
        assert skipped == Skipped("file that a later one replaces")
        assert [record.text for record in found] == ["Other.", "New."]
    *_, failure = read(tar(members), "a.tar", max_unpacked_bytes=600)
    assert (type(failure), "later members replace 1" in failure.reason) == (FailedFile, True)


def test_a_dotted_path_enters_a_parquet_map():
    meta = pa.array([[("url", "u"), ("body", "Hi.")]], pa.map_(pa.string(), pa.string()))
    options = {"text_column": "meta.body", "keep_columns": "meta.url:link"}
    [found] = read(parquet(pa.table({"meta": meta})), "a.parquet", **options)
    assert (found.text, found.columns) == ("Hi.", {"link": "u"})


def test_a_link_in_an_archive_is_not_followed():
    link = tarfile.TarInfo("link.txt")
    link.type, link.linkname = tarfile.SYMTYPE, __file__
    assert read(link.tobuf() + bytes(1024), "a.tar") == [Skipped("link or device")]


@pytest.mark.parametrize(
    "format, data",
    [
        ("jsonl", jsonl(ROWS)),
        ("json", json.dumps(ROWS)),
        ("json", json.dumps(ROWS[0], indent=1)),
        ("sgml", GIGAWORD),
        ("html", page()),
        ("html", "<p>One paragraph.</p>"),
        ("warc", response(page())),
        ("conllu", "# newdoc\n1\tHi\t_\t_\t_\t_\t0\troot\t_\t_\n"),
        ("parquet", parquet(ROWS)),
        ("zip", zipped({"a.txt": b"Hi."})),
        ("tar", tar({"a.txt": b"Hi."})),
    ],
    ids=lambda value: value if len(value) < 8 else "",
)
def test_what_is_not_prose_is_refused_with_the_option_that_reads_it(format, data):
    [refusal] = read(data, "part-00000")
    assert re.search(r"--input-format (\w+)", refusal.reason)[1] == format
    assert not isinstance(read(data, "part-00000", input_format=format)[0], Rejection)


@pytest.mark.parametrize(
    "text", ["[1] See below.", "{sic} It rained.", "<ACME> shares rose.", "PK"]
)
def test_prose_that_opens_oddly_is_prose(text):
    assert read(text, "a")[0].text == text


def test_nine_columns_and_paragraph_marks():
    from rayem.inputs.conllu import parse

    [record] = read(
        "1\tHi\t_\t_\t_\t_\t0\troot\tSeg=B-seg\n2\tyou\t_\t_\t_\t_\t1\tdep\tSeg=B-seg", "a.conllu"
    )
    assert parse(record).edus == [0, 1]
    edus = ["##### One.", "Two. &lt;P&gt;", "Three.", "&lt;P&gt; Four."]
    segments = "".join(
        f'<segment id="{k}" parent="9" relname="j">{e}</segment>' for k, e in enumerate(edus, 1)
    )
    header = '<header><relations><rel name="j" type="multinuc"/></relations></header>'
    [record] = read(
        f'<rst>{header}<body>{segments}<group id="9" type="multinuc"/></body></rst>', "a.rs3"
    )
    assert record.text == "One.\nTwo.\n\nThree.\n\nFour."
