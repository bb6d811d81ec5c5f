from collections import Counter

import numpy as np
import pytest

from rayem.core.errors import UsageError
from rayem.core.forest import from_spans
from rayem.core.table import to_batch, to_table
from rayem.inputs.records import read_records
from rayem.models.prior.heads import edu_heads
from rayem.models.prior.initialisers import check_name, initial_trees
from rayem.options import InputOptions
from rayem.storage.trees import index_trees, load_trees
from rayem.text.preparer import Preparer
from tests import synthetic
from tests.literal import to_spans

SEED = np.zeros(1, np.int64)


@pytest.fixture(scope="module")
def matched(treebanks):
    """Counts an initialiser's spans of GUM dev that are in the binary and in the n-ary gold."""
    dev, options = treebanks / "gum" / "dev", InputOptions()
    records = []
    for path in sorted((dev / "conllu").iterdir()):
        with path.open("rb") as stream:
            records += read_records(stream, path.name, str(path), options)
    documents = Preparer(options)(records)
    batch = to_batch(to_table(documents))
    golds = [index_trees(load_trees(dev / name)) for name in ("dis-binary", "dis-nary")]

    def count(name):
        forest = initial_trees(name, batch, np.arange(len(batch)))
        trees = [set(to_spans(tree)) for tree in np.split(forest, batch.document_edus[1:-1])]
        pairs = list(zip(documents, trees, strict=True))
        return tuple(sum(len(tree & set(gold[d.id].spans)) for d, tree in pairs) for gold in golds)

    return count


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("X_X_RB", (301, 191)),
        ("X_X_LB", (56, 56)),
        ("RB_X_RB", (1600, 1447)),
        ("LB_LB_LB", (1435, 1422)),
        ("RB_RB_RB", (1877, 1723)),
        ("RB_RB_LB", (1743, 1657)),
        ("RB2_RB_LB", (1850, 1763)),
        ("RB2_RB_RB", (1984, 1829)),
    ],
)
def test_the_papers_baselines_on_gum_dev(matched, name, counts):
    assert matched(name) == counts


def test_the_prior_on_gum_dev(matched):
    assert matched("prior")[0] / 3604 > 0.67


@pytest.mark.parametrize("name", ["prior", "RB2_RB_LB", "BU_TD_BU", "X_LB_TD"])
def test_a_tree_is_whole_and_the_same_in_any_batch(name):
    batch = synthetic.batch([1, 2, 40, 3, 400, 1, 17])
    seeds = np.arange(len(batch)) * 7
    trees = np.split(initial_trees(name, batch, seeds), batch.document_edus[1:-1])
    for k, tree in enumerate(trees):
        assert (from_spans(to_spans(tree), len(tree)) == tree).all()
        assert (initial_trees(name, batch.take(np.array([k])), seeds[[k]]) == tree).all()


@pytest.mark.parametrize("name", ["X_X_BU", "X_X_TD"])
def test_random_trees_have_the_chances_of_their_rule(name):
    """Of four EDUs' five trees, both rules give the balanced one twice as often as each other."""
    batch = synthetic.batch([4]).take(np.zeros(6000, np.int64))
    trees = initial_trees(name, batch, np.arange(6000)).reshape(6000, 4, 2)
    counts = Counter(tuple(to_spans(tree)) for tree in trees)
    assert counts.pop(((0, 4), (0, 2), (2, 4))) == pytest.approx(2000, abs=120)
    assert list(counts.values()) == pytest.approx([1000] * 4, abs=100)


def test_rb2_splits_before_the_root(written):
    batch = written("a/3/dep | b/3/dep | c/0/root | d/3/dep | e/3/dep")
    assert to_spans(initial_trees("RB2_RB_LB", batch, SEED)) == [(0, 5), (0, 2), (2, 5), (3, 5)]


def test_an_edus_head_is_the_root_or_the_leftmost_that_hangs_outside(written):
    batch = written("a/4/x b/0/root | c/4/x d/2/x e/2/x", "no syntax | at all")
    assert edu_heads(batch).tolist() == [1, 3, 5, 7]


@pytest.mark.parametrize("name", ["", "RB", "RB_RB_X", "RB_RB2_RB", "RB_RB_RB_RB", "rb_rb_rb"])
def test_an_unknown_name_is_told_what_exists(name):
    with pytest.raises(UsageError, match=r"prior.*RB2_RB_LB"):
        check_name(name)
