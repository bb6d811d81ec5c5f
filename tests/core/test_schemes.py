import pytest

from rayem.core.schemes import scheme_of


@pytest.mark.parametrize(
    ("labels", "scheme"),
    [
        (["root", "nsubj:pass", "acl:relcl", "obl"], "ud"),
        (["root", "nsubj", ""], "ud"),
        (["ROOT", "nsubj"], "spacy"),
        (["ROOT", "prep", "pobj"], "spacy"),
        (["ROOT", "obl", "acl:relcl"], "ud"),
        (["ROOT", "sb", "nk"], "unknown"),
        (["root", "dobj", "compound:nn", "nmod:assmod"], "unknown"),
        (["", ""], "none"),
    ],
)
def test_scheme_of(labels, scheme):
    assert scheme_of(labels) == scheme
