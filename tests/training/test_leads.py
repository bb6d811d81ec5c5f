"""`--set lead=true` makes the lead paragraph the nucleus of the nodes above it."""

import numpy as np

import rayem
from rayem.core.batch import Strings
from rayem.core.document import Record
from rayem.core.forest import from_spans
from rayem.core.labelled import LabelledTrees, Parsed
from rayem.core.table import to_batch, to_table
from rayem.options import InputOptions
from rayem.storage.arrays import load_arrays
from rayem.storage.location import locate
from rayem.text.preparer import Preparer
from rayem.training.corpus import stored_trees
from rayem.training.leads import with_lead_as_nucleus
from tests.tiny_models import NEURAL

LEAD = "The old mill by the north river in the valley was closed, because it leaks."
STORY = f"Mill closes\n\nMay 3.\n\n{LEAD}\n\nIt is old.\n\nIt is cold."


def test_only_the_nodes_above_the_lead_with_other_roles_change():
    records = [Record("a", "a", text) for text in (STORY, "Short.\n\nVery.", STORY)]
    batch = to_batch(to_table(Preparer(InputOptions(annotator="rules"))(records)))
    assert np.diff(batch.document_edus).tolist() == [6, 2, 6]
    story = from_spans([(1, 6), (1, 5), (1, 4), (2, 4)], 6)
    names = ["", "SN:heading", "NN:joint", "SN:causal", "SN:context", "NS:elaboration"]
    forest = np.concatenate([story, from_spans([], 2), story])
    trees = LabelledTrees(forest, Strings.of([*names, "", "SN:short", *names]))
    labels = with_lead_as_nucleus(Parsed(batch, trees), np.array([True, True, False])).trees.labels
    changed = ["", "SN:heading", "SN", "SN:causal", "NS", "NS:elaboration"]
    assert [labels.values[code] for code in labels.codes] == [*changed, "", "SN:short", *names]


def test_the_setting_reaches_the_teachers_trees(tmp_path):
    (tmp_path / "a.txt").write_text(f"{LEAD}\n\nWhy?\n\nAnd so it goes.\n\n1. Pumps\n\n2. Gates")

    def roles_after_the_lead(lead):
        out, settings = tmp_path / str(lead), NEURAL | {"epochs": 1, "lead": lead}
        rayem.train(tmp_path / "a.txt", out, teacher="prior", settings=settings, workers=0)
        trees = stored_trees(load_arrays(locate(out) / "targets/teachers/000000.safetensors")[0])
        rows = [k for k, (back, _) in enumerate(trees.forest) if back == k > 1]
        return {trees.labels.values[trees.labels.codes[k]] for k in rows}

    assert roles_after_the_lead(True) == {"NS"} != roles_after_the_lead(False)
