"""Whole jobs on a real card. These need Ray."""

import pytest

import rayem
from rayem.api.jobs import cluster
from rayem.options import ClusterOptions
from tests import tiny_jobs, tiny_transformer

pytestmark = pytest.mark.slow


def test_a_teacher_and_its_student_learn_and_parse_on_one_card(cuda, tmp_path, caplog):
    files, corpus = tiny_jobs.write_documents(tmp_path / "files", 24), tmp_path / "corpus"
    teacher, student = tmp_path / "teacher", tmp_path / "student"
    rayem.prepare(files, corpus, workers=0, shard_mb=0.01)
    large = {"encoder": tiny_transformer.build(tmp_path / "encoder"), "epochs": 1}
    with cluster(ClusterOptions(gpu_workers="2", workers_per_gpu=2)):
        rayem.train(corpus, teacher, settings=large, teacher="en", trainer_device=cuda)
        made = rayem.train(
            corpus, student, settings={"epochs": 8}, teacher=str(teacher), gradients="workers"
        )
        rayem.parse(corpus, tmp_path / "gpu", model=student)
    rayem.parse(corpus, tmp_path / "cpu", model=student, workers=0)

    assert "works on its CPU" not in caplog.text
    assert made["epochs"][-1]["loss"] < 0.9 * made["epochs"][0]["loss"]
    gpu, cpu = (tiny_jobs.trees(tmp_path / name) for name in ("gpu", "cpu"))
    assert sum(a["spans"] == b["spans"] for a, b in zip(gpu, cpu, strict=True)) >= 20
