from rayem.legacy.runs import upgrade
from rayem.storage.location import locate
from rayem.storage.run import Run
from rayem.training.plan import Plan


def test_an_earlier_run_still_leaves_out_the_parts_that_killed_its_workers(tmp_path):
    folder, shard = locate(tmp_path), {"stored": {"uri": "a", "sha256": "0"}, "documents": 9}
    (folder / "_shards.json").write_json([shard, shard])
    (folder / "_excluded.json").write_json({"1": [2, 5]})
    manifest = {"kind": "run", "format": 3, "settings": {"max_training_edus": 9}, "epochs": 1}
    upgrade(folder, manifest, "paper", ())
    assert [each.excluded for each in Plan.read(Run(folder)).shards] == [(), (2, 5)]
