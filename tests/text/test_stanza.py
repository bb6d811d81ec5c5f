import hashlib
import json
import socket
from functools import partial
from pathlib import Path

import pytest

from rayem.core.document import Record
from rayem.core.errors import RayemError
from rayem.core.table import to_documents, to_table
from rayem.options import InputOptions
from rayem.text.cutting import cut_by_rules
from rayem.text.preparer import Article, Preparer, check
from tests.http_server import serving
from tests.synthetic import conllu, document
from tests.text.tiny_stanza import PROCESSORS

TEXT = "The mill closed because the port paused. The crew moved del rio.\n\nThe bank grew."
EDUS = ["The mill closed", "because the port paused.", "The crew moved del rio.", "The bank grew."]


def test_text_gets_stanzas_words_syntax_and_edus(with_stanza, stanza_model):
    (doc,) = with_stanza([Record("a", "a", TEXT)])
    assert [edu.text for edu in doc.edus] == EDUS
    assert doc.words[8:15] == ["The", "crew", "moved", "de", "el", "rio", "."]
    assert doc.relations[:7] == ["det", "nsubj", "root", "mark", "det", "nsubj", "advcl"]
    assert doc.heads[8:11] == [9, 10, -1]
    assert (doc.sentences, doc.paragraphs) == ([0, 2, 3], [0, 3])
    assert with_stanza.prepare([Article(Record("a", "a", TEXT), "en")]).provenance == {
        "scheme": "ud",
        "annotator": "stanza",
        "annotator_model": stanza_model,
        "lang": "en",
    }


def test_many_documents_go_in_one_call_and_long_sentences_first(stanza_model, monkeypatch):
    import stanza

    calls, process = [], stanza.Pipeline.process

    def watched(self, doc, processors=None):
        calls.append(None if isinstance(doc, str) else [len(s.words) for s in doc.sentences])
        return process(self, doc, processors)

    monkeypatch.setattr(stanza.Pipeline, "process", watched)
    docs = Preparer(InputOptions(annotator_model=stanza_model))([Record("a", "a", TEXT)] * 20)
    assert calls == [None, [8] * 20 + [7] * 20 + [4] * 20]
    assert all([edu.text for edu in doc.edus] == EDUS for doc in docs)


def test_conllu_keeps_its_units_and_gets_stanzas_syntax(stanza_model):
    gold = document(12)
    options = InputOptions(annotator="stanza", annotator_model=stanza_model)
    (doc,) = Preparer(options)([Record("a", "a", conllu(gold), "conllu")])
    assert (doc.words, doc.edu_tokens, doc.sentences) == (
        gold.words,
        gold.edu_tokens,
        gold.sentences,
    )
    assert doc.heads != gold.heads
    assert doc.heads.count(-1) == len(gold.sentences)


def test_a_users_own_stanza_document(stanza_model):
    import stanza

    pipeline = stanza.Pipeline("en", dir=stanza_model, download_method=None, use_gpu=False)
    article = Article(Record("a", "a", TEXT), "en", pipeline(TEXT))
    found = Preparer(InputOptions()).prepare([article]).documents[0]
    [doc] = to_documents(cut_by_rules(to_table([found])))
    assert [TEXT[edu.start : edu.end] for edu in doc.edus] == EDUS
    assert doc.paragraphs == [0, 3]


@pytest.fixture
def download_from(monkeypatch, tmp_path):
    """Points Stanza's downloads at a local port, and its cache at an empty folder."""
    import stanza
    from stanza.resources import common

    def point(port):
        url = f"http://127.0.0.1:{port}"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(common, "DEFAULT_MODEL_DIR", str(tmp_path / "cache"))
        monkeypatch.setattr(common, "DEFAULT_RESOURCES_URL", url)
        local = partial(common.download, resources_url=url, model_url=url + "/{lang}/{filename}")
        monkeypatch.setattr(stanza, "download", local)

    return point


@pytest.fixture
def served(stanza_model, download_from):
    """Serves the tiny model, as `change` leaves its resources. The first download breaks."""
    folder = Path(stanza_model)
    resources = json.loads((folder / "resources.json").read_text())
    for name in PROCESSORS:
        data = (folder / "en" / name / "toy.pt").read_bytes()
        resources["en"][name]["toy"]["md5"] = hashlib.md5(data).hexdigest()

    def serve(change=lambda models: None, failures=0):
        change(resources["en"])
        failing = iter([True] * failures)

        def answer(request):
            if request.command == "HEAD" or "resources" in request.path:
                return 200, None, json.dumps(resources).encode() * (request.command == "GET")
            if next(failing, False):
                return 503, None, b""
            return 200, None, (folder / request.path[1:]).with_name("toy.pt").read_bytes()

        with serving(answer) as url:
            download_from(url.rpartition(":")[2])
            check(InputOptions())

    return serve


def test_the_model_is_downloaded_despite_a_failure_and_then_works_offline(served):
    served(failures=1)
    (doc,) = Preparer(InputOptions())([Record("a", "a", TEXT)])
    assert [edu.text for edu in doc.edus] == EDUS
    with pytest.raises(RayemError, match="'vi' cannot be had"):
        check(InputOptions(lang="vi"))


@pytest.mark.parametrize("lemma", [{"lemma": "identity"}, {}])
def test_a_language_without_a_lemmatizer(served, lemma):
    def change(models):
        del models["lemma"], models["packages"]["default"]["lemma"]
        models["packages"]["default"] |= lemma

    served(change)
    (doc,) = Preparer(InputOptions())([Record("a", "a", TEXT)])
    assert doc.heads.count(-1) == 3


@pytest.mark.slow
def test_without_a_network_the_other_annotators_are_named(download_from):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        download_from(deaf.getsockname()[1])
        for attempt in (check, lambda options: Preparer(options)([Record("a", "a", TEXT)])):
            with pytest.raises(RayemError, match=r"(?s)cannot be reached.*spacy.*rules"):
                attempt(InputOptions())


def test_a_folder_without_the_model_is_named(tmp_path, stanza_model):
    with pytest.raises(RayemError, match=r"(?s)no readable resources\.json.*spacy.*rules"):
        check(InputOptions(annotator_model=str(tmp_path)))
    with pytest.raises(RayemError, match="de/depparse is missing"):
        check(InputOptions(annotator_model=stanza_model, lang="de"))
