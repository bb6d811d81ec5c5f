import json
import shlex

import pytest
import yaml

import rayem
from rayem.api.job_file import load_job, run_job, table
from rayem.api.jobs import read_recipe
from rayem.core.errors import RayemError, UsageError
from rayem.formats.trees import write_trees
from rayem.models import registry
from rayem.models.files import StoredModel, to_files
from rayem.models.neural.parser import NeuralParser
from rayem.models.neural.settings import NeuralSettings
from rayem.models.trainable import TrainingFacts
from rayem.storage.location import locate
from rayem.storage.run import write_model
from rayem.storage.settings_file import read_settings
from rayem.training.recipes import resolve
from tests import tiny_transformer
from tests.servers import ROOT
from tests.tiny_jobs import TINY, write_documents
from treebank.join import save

SAMPLE = ROOT / "rayem/sample"
QUICK = TINY | {"epochs": 1}


def run(name, **overrides):
    values = {key: str(value) for key, value in overrides.items()}
    return run_job(load_job(str(ROOT / f"jobs/{name}.yaml"), values, {"workers": "0"}))


@pytest.mark.parametrize("file", sorted((ROOT / "jobs").iterdir()), ids=lambda file: file.name)
def test_every_job_loads(file):
    unset = [name for name, value in read_settings(str(file))["vars"].items() if value is None]
    assert load_job(str(file), dict.fromkeys(unset, "s3://bucket/x"), {}).steps
    if unset:
        with pytest.raises(UsageError, match=f"needs --set {unset[0]}="):
            load_job(str(file), {}, {})


def test_the_bulk_job_gives_each_language_its_own_model(tmp_path):
    (tmp_path / "a.txt").write_text("Der Minister sagte, dass die Brücke sicher sei.")
    run("bulk-parse", input=tmp_path / "a.txt", out=tmp_path / "out")
    assert next(rayem.read_trees(tmp_path / "out")).model.startswith("multi@")


@pytest.mark.slow
def test_smoke(tmp_path):
    [result] = run("smoke", out=tmp_path)["default"]
    assert result["documents"] == 10


@pytest.mark.slow
def test_the_sweep_gives_a_table(tmp_path):
    train, test = write_documents(tmp_path / "train", 6), write_documents(tmp_path / "test", 4, 9)
    rayem.parse(test, tmp_path / "gold", baseline="X_X_RB")
    results = run(
        "paper-sweep", train=train, test=test, gold=tmp_path / "gold", out=tmp_path / "out", **QUICK
    )
    rows = [line.split() for line in table(results).splitlines()]
    assert ["X_X_RB", "1", "100.0"] in rows
    assert [row[3] for row in rows if "EM" in row] == ["3"] * 9


def test_the_paper_on_files_in_the_layout_of_rst_dt(tmp_path):
    rows = [
        json.loads(line)
        for name in ("train", "dev")
        for line in (SAMPLE / f"{name}.jsonl").read_text().splitlines()
    ]
    texts = [row["text"] for row in rows]
    for k, tree in enumerate(rayem.load(annotator="rules").parse_many(texts)):
        file = tmp_path / ("TEST" if k < 2 else "TRAINING") / f"wsj_{k:04}.out"
        file.parent.mkdir(exist_ok=True)
        file.write_text(texts[k])
        file.with_suffix(".out.edus").write_text("".join(f"{edu.text}\n" for edu in tree.edus))
        file.with_suffix(".out.dis").write_bytes(write_trees([tree], "dis"))
    results = run("paper-rst-dt", rst=tmp_path, out=tmp_path / "out", annotator="rules", **QUICK)
    assert [runs[0]["documents"] for runs in results.values()] == [2, 2]


def test_the_cloud_jobs_on_a_bucket(bucket):
    news = f"{bucket}/news"
    locate(f"{news}/día 1.jsonl").write((SAMPLE / "dev.jsonl").read_bytes())
    run("news-train", input=news, out=f"{bucket}/out", teacher="en", epochs=1)
    run("bulk-parse", input=news, model=f"{bucket}/out/run", out=f"{bucket}/trees")
    assert len(list(rayem.read_trees(f"{bucket}/trees"))) == 10


GERMAN = [
    "Die Mühle wurde geschlossen, weil der Hof überflutet war. Das war am Montag.",
    "Der Rat sagte, dass er eine Schule bauen will. Die Arbeit beginnt im Frühling.",
    "Die Preise stiegen, obwohl die Ernte gut war. Die Bauern sind darüber verärgert.",
    "Ein Zug entgleiste, nachdem ein Baum auf die Gleise fiel. Niemand kam um.",
]
CONLLU = """1\tRain\t_\tNOUN\tNN\t_\t2\tnsubj\t_\tDiscourse=x
2\tfell\t_\tVERB\tVBD\t_\t0\troot\t_\t_

1\tRoads\t_\tNOUN\tNNS\t_\t2\tnsubj\t_\tDiscourse=x
2\tshut\t_\tVERB\tVBD\t_\t0\troot\t_\t_
"""


def tiny_treebank(folder, english):
    """As `treebank.join` lays it out. The third and fourth texts stand for people's trees."""
    german = list(rayem.load().parse_many(GERMAN))
    for own, trees in ((folder, english), (folder / "en", english), (folder / "multi", german)):
        for part, tree in zip(("train", "dev"), trees, strict=False):
            documents = [(tree.root.text, tree)]
            save(documents, own / part / "texts.jsonl", own / part / "trees/news.jsonl")
        for name, tree in zip(("GUM_news_x", "gcdt_news_x"), trees[2:], strict=False):
            if own.name != "en":
                tree.save(own / f"train/trees/{name}.dis")
    (folder / "en/train/trees/GUM_news_y.conllu").write_text(CONLLU)
    rayem.load().parse(["Rain fell", "Roads shut"]).save(folder / "en/train/trees/GUM_news_y.dis")
    return folder


@pytest.mark.slow
def test_the_packaged_models_are_made_and_large_teaches_a_student(tmp_path):
    given = {"input": SAMPLE / "train.jsonl", "trees": tmp_path / "trees", "out": tmp_path / "out"}
    rayem.parse(SAMPLE / "dev.jsonl", given["trees"], model="en", format="dis", workers=0)
    here, quick = {"workers": "0", "gpu_workers": "0"}, {"device": "cpu", "epochs": "1"}
    treebank = tiny_treebank(tmp_path / "treebank", list(rayem.read_trees(given["trees"])))
    encoder = tiny_transformer.build(tmp_path / "encoder")
    settings = NeuralSettings(encoder=encoder, adapter_rank=2, heads=3, head_width=8)
    facts = TrainingFacts(labels=registry.packaged("en").labels)
    start = StoredModel.read(to_files(NeuralParser.create(settings, facts)))
    write_model(locate(tmp_path / "start/large"), start.files)
    write_model(locate(tmp_path / "start/en"), (english := registry.packaged("en").stored).files)
    places = {"trees": treebank, "start": tmp_path / "start", "out": tmp_path, "epochs": 1}
    places |= {"word_vectors": encoder}
    with pytest.raises(RayemError, match="holds another model"):
        run("models", **places)
    run("models", **places, checksum=start.identity, en_checksum=english.identity)
    for name, language in (("en", "en"), ("multi", "de")):
        made, shipped = registry.named(str(tmp_path / name)), registry.packaged(name)
        assert made.languages == [language] and made.settings.shape == shipped.settings.shape
    overrides = {key: str(value) for key, value in given.items()} | quick
    overrides["from"] = str(tmp_path / "large")
    run_job(load_job(str(ROOT / "jobs/teach.yaml"), overrides, here))
    assert rayem.load(tmp_path / "out/run").parse("It rained. The mill closed.").relations


def test_a_recipe_file_changes_the_default_recipe_unless_it_names_another(tmp_path):
    (tmp_path / "r.yaml").write_text("seed: 1\n")
    assert read_recipe(str(tmp_path / "r.yaml"), {}) == ("default", {"seed": "1"})


def test_settings_rank_defaults_recipe_job_file_set(tmp_path):
    (tmp_path / "r.yaml").write_text("base: paper\nseed: 1\nepochs: 2\nnegatives: 3\n")
    step = (
        f"{{inputs: a, out: b, lang: no, recipe: {tmp_path}/r.yaml, set: {{seed: 2, epochs: 3}}}}"
    )
    text = f"\ufeffcluster:\r\n  workers: 2:59  \r\nsteps:\r\n- train: {step}\r\n"
    (tmp_path / "j.yaml").write_bytes(text.encode())
    job = load_job(str(tmp_path / "j.yaml"), {"seed": "3"}, {})
    [(_, train)] = job.steps
    recipe = resolve(*read_recipe(train["recipe"], train["settings"])).values
    assert [recipe[key] for key in ("init", "negatives", "epochs", "seed")] == [
        "RB2_RB_LB",
        3,
        3,
        3,
    ]
    assert (job.cluster.workers, train["lang"]) == ("2:59", "no")


@pytest.mark.parametrize(
    "text, message",
    [
        ("steps:\n- trian: {inputs: a, out: b}", "Did you mean 'train'"),
        ("steps:\n- parse: {inputs: a, out: b, modle: c}", "Did you mean 'model'"),
        ("steps:\n- train: {inputs: a, out: b, set: {epochs: 0}}", "epochs='0'"),
        ("steps:\n- parse: {inputs: $a, out: b}", "variable 'a'"),
        ("steps:\n- parse: {inputs: a, out: b, format: Parquet.}", "no format 'Parquet.'"),
        ("steps:\n- parse: {inputs: a, out: b, baseline: RB}", "no initialiser 'RB'"),
        ("steps:\n- parse: {inputs: a}", "out is missing"),
        ("steps:\n- parse", "steps"),
        ("steps: []\nsteps: []", "yaml:2: 'steps' is given twice"),
        ("steps:\n\t- x", "yaml:2"),
        ("", "expected"),
    ],
)
def test_a_mistake_in_a_job_file_is_named(tmp_path, text, message):
    (tmp_path / "j.yaml").write_text(text)
    with pytest.raises(UsageError, match=message):
        load_job(str(tmp_path / "j.yaml"), {}, {})


def test_the_kuberay_manifest_runs_a_job_that_loads():
    spec = yaml.safe_load((ROOT / "deploy/rayjob.yaml").read_text())["spec"]
    words = shlex.split(spec["entrypoint"])
    values = dict(word.split("=") for word in words if "=" in word)
    assert load_job(words[2].replace("/app", str(ROOT)), values, {}).steps
    assert (
        f"ray=={spec['rayClusterSpec']['rayVersion']}\n" in (ROOT / "constraints.txt").read_text()
    )
