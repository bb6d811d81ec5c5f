import json

from rayem.storage.trees import load_trees
from tests.trees import SAMPLE


def articles(name):
    rows = map(json.loads, (SAMPLE / name).read_text().splitlines())
    return {row["id"]: row["text"] for row in rows}


def test_the_trees_are_binary_and_cover_the_dev_articles():
    train, dev = articles("train.jsonl"), articles("dev.jsonl")
    trees = list(load_trees(SAMPLE / "dev-trees.jsonl"))
    assert (len(train | dev), [tree.id for tree in trees]) == (36, list(dev))
    for tree in trees:
        assert tree.root.text == dev[tree.id].strip()
        assert all(dev[tree.id][edu.start : edu.end] == edu.text for edu in tree.edus)
        assert len(tree.nuclearity) == len(tree.edus) - 1
