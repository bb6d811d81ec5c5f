import numpy as np
import pytest
import torch

from rayem.core.table import to_batch, to_table
from rayem.models.paper.features import Labels
from rayem.models.paper.guided import segmenter
from rayem.models.paper.guided.segmenter import Segmenter
from tests import synthetic


@pytest.fixture(scope="module")
def trained():
    """On a corpus where an EDU inside a sentence opens with 因为, or follows a semicolon."""
    documents = synthetic.documents([40] * 4)
    for document in documents:
        for k, token in enumerate(document.edu_tokens):
            if k not in document.sentences:
                document.words[token - k % 2] = ";" if k % 2 else "因为"
    batch = to_batch(to_table(documents))
    with torch.random.fork_rng([]):
        torch.manual_seed(0)
        model = Segmenter(16, Labels(synthetic.TAGS, synthetic.RELATIONS))
        optimiser = torch.optim.Adam(model.parameters(), 0.01)
        for _ in range(60):
            optimiser.zero_grad()
            model.loss(batch).backward()
            optimiser.step()
    return model


def test_it_learns_the_corpuss_own_boundaries(trained):
    texts = "wb wc wd 因为 we wf wg ; wb wc", "wb wc wd we"
    assert trained.cut([text.split() for text in texts]) == [[0, 3, 8], [0]]


def test_no_sentence_and_short_sentences(trained):
    assert trained.cut([]) == []
    assert trained.cut([["因为"], [], ["\ud800"], []]) == [[0], [], [0], []]


def test_a_sentence_is_cut_alike_in_any_company(monkeypatch):
    rng = np.random.default_rng(0)
    sentences = [[f"w{chr(97 + k)}" for k in rng.integers(26, size=n)] for n in range(1, 40)]
    model = Segmenter(8, Labels([], []))
    with torch.no_grad():
        for parameter in model.parameters():
            parameter.copy_(torch.as_tensor(rng.normal(0, 0.3, parameter.shape)))
        model.boundary.weight -= model.boundary.weight.mean()
    alone = [model.cut([sentence])[0] for sentence in sentences]
    assert 60 < sum(map(len, alone)) < 740  # of 780 tokens
    monkeypatch.setitem(segmenter.CHUNK_TOKENS, "cpu", 25)
    assert model.cut(sentences) == alone
