import os
from importlib.util import find_spec

import pytest

from rayem.options import InputOptions
from rayem.text.preparer import Preparer
from tests.text.tiny_stanza import train


@pytest.fixture(scope="session")
def spacy_model(require):
    installed = find_spec("en_core_web_sm") and "en_core_web_sm"
    return require(os.environ.get("RAYEM_SPACY_MODEL") or installed, "spaCy's en_core_web_sm")


@pytest.fixture(scope="session")
def stanza_model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stanza")
    train(folder)
    return str(folder)


@pytest.fixture(scope="session")
def with_spacy(spacy_model):
    return Preparer(InputOptions(annotator="spacy", annotator_model=spacy_model))


@pytest.fixture(scope="session")
def with_stanza(stanza_model):
    return Preparer(InputOptions(annotator_model=stanza_model))


@pytest.fixture(scope="session")
def with_rules():
    return Preparer(InputOptions(annotator="rules"))


@pytest.fixture(scope="session", params=["with_rules", "with_spacy", "with_stanza"])
def with_each(request):
    return request.getfixturevalue(request.param)
