"""Each packaged model stays above a floor of F1 on the sample, which none was trained on."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

import rayem
from rayem.core.document import Edu
from rayem.core.errors import RayemError
from rayem.core.labelled import for_children
from rayem.core.relations import relation_class
from rayem.jobs.evaluate import evaluate
from rayem.models import registry
from rayem.storage.trees import load_trees
from tests.trees import SAMPLE
from treebank.join import save

NEWS = yaml.safe_load(Path(__file__).with_name("news.yaml").read_text("utf-8"))


def english():
    rows = map(json.loads, (SAMPLE / "dev.jsonl").read_text().splitlines())
    for row, tree in zip(rows, load_trees(SAMPLE / "dev-trees.jsonl"), strict=True):
        named = zip(tree.nuclearity, NEWS["relations"][tree.id].split(), strict=True)
        relations = [for_children(roles, relation_class(name)) for roles, name in named]
        yield row["text"], replace(tree, relations=relations)


def translated():
    for _, tree in english():
        for language, paragraphs in NEWS["translations"].get(tree.id, {}).items():
            marked = "\n\n".join(paragraphs)
            text, edus = marked.replace("| ", "").replace("|", ""), []
            for piece in map(str.strip, marked.replace("\n\n", "|").split("|")):
                start = text.index(piece, edus[-1].end if edus else 0)
                edus.append(Edu(piece, start, start + len(piece)))
            yield text, replace(tree, id=f"{language}-{tree.id}", edus=edus)


@pytest.mark.parametrize(
    "model, documents, floors",
    [
        ("en", english, (67, 66)),
        ("multi", translated, (70, 69)),
        pytest.param("large", english, (78, 78), marks=pytest.mark.slow),
        pytest.param("large", translated, (75, 75), marks=pytest.mark.slow),
    ],
)
def test_full_f1_over_given_edus_and_from_plain_text(tmp_path, model, documents, floors):
    try:
        registry.packaged(model).fetch()
    except RayemError as error:
        pytest.skip(f"the encoder of {model} cannot be downloaded: {error}")
    texts, gold = tmp_path / "texts.jsonl", tmp_path / "gold.jsonl"
    save(documents(), texts, gold)
    for name, edus, floor in zip(("given", "plain"), (gold, None), floors, strict=True):
        rayem.parse(texts, tmp_path / name, model=model, edus=edus, workers=0)
        found = evaluate([tmp_path / name], str(gold), by_characters=not edus)
        assert found["full"]["f1"] > floor
