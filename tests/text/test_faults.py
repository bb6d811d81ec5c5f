"""A fault of the machine is raised. Only a fault of the document rejects it."""

import pytest

from rayem.core.document import Document, Record
from rayem.options import InputOptions
from rayem.text.preparer import Article, Preparer
from rayem.text.rules import Rules

RECORDS = [Record(id, id, "It rained.") for id in "abc"]


class OutOfMemoryError(RuntimeError):
    """As torch and CuPy name theirs."""


@pytest.mark.parametrize(
    "error",
    [
        MemoryError(),
        OutOfMemoryError("Tried to get 2 GiB"),
        RuntimeError("DefaultCPUAllocator: can't allocate memory"),
        RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED"),
        OSError(5, "Input/output error"),
    ],
)
def test_a_fault_of_the_machine_rejects_nothing(monkeypatch, error):
    def tag(self, documents):
        if len(documents) > fits:
            raise error
        return [tokens.without_syntax() for tokens in documents]

    monkeypatch.setattr(Rules, "tag", tag)
    preparer, fits = Preparer(InputOptions(annotator="rules")), 1
    assert all(isinstance(result, Document) for result in preparer(RECORDS))
    fits = 0
    with pytest.raises(type(error)):
        preparer(RECORDS)


def test_spacy_says_when_it_leaves_the_gpu_idle(spacy_model, monkeypatch):
    monkeypatch.setattr("spacy.prefer_gpu", lambda: False)
    preparer = Preparer(InputOptions(annotator="spacy", annotator_model=spacy_model), gpu=True)
    assert "install CuPy" in "".join(preparer.prepare([Article(RECORDS[0], "en")]).notes)
