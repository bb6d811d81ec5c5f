"""A document's tree depends on that document alone, and its language picks its model."""

import json
import random
import shutil
from dataclasses import replace

import pytest

import rayem
from rayem.core.errors import UsageError
from rayem.formats.tree_table import to_trees
from rayem.models import registry
from rayem.pipeline.table import tree_table
from rayem.storage.corpus import open_corpus
from rayem.storage.location import locate
from rayem.training.teachers import teach
from tests import synthetic
from tests.inputs.files import jsonl
from tests.servers import ROOT
from tests.tiny_jobs import trees

# ruff: noqa: E501
NEWS = {
    "en": "The council closed the old bridge on Monday, because engineers had found cracks in it.",
    "de": "Der Stadtrat hat die alte Brücke am Montag gesperrt, weil Ingenieure Risse gefunden haben.",
    "fr": "Le conseil a fermé le vieux pont lundi, parce que des ingénieurs y ont trouvé des fissures.",
    "es": "El ayuntamiento cerró el lunes el puente viejo, porque los ingenieros hallaron grietas en él.",
    "it": "Il comune ha chiuso lunedì il vecchio ponte, perché gli ingegneri hanno trovato delle crepe.",
    "pt": "A prefeitura fechou a ponte velha na segunda-feira, porque os engenheiros acharam rachaduras.",
    "nl": "De gemeente heeft de oude brug maandag gesloten, omdat ingenieurs er scheuren in vonden.",
    "pl": "Rada miasta zamknęła w poniedziałek stary most, ponieważ inżynierowie znaleźli pęknięcia.",
    "lt": "Miesto taryba pirmadienį uždarė senąjį tiltą, nes inžinieriai jame rado įtrūkimų.",
    "tr": "Belediye, mühendisler çatlak bulduğu için eski köprüyü pazartesi günü trafiğe kapattı.",
    "ru": "Городской совет в понедельник закрыл старый мост, потому что инженеры нашли в нём трещины.",
    "ar": "أغلق المجلس الجسر القديم يوم الاثنين لأن المهندسين وجدوا فيه شقوقا كثيرة.",
    "fa": "شورای شهر روز دوشنبه پل قدیمی را بست، زیرا مهندسان در آن ترک پیدا کرده بودند.",
    "hi": "नगर परिषद ने सोमवार को पुराना पुल बंद कर दिया, क्योंकि इंजीनियरों को उसमें दरारें मिली थीं।",
    "zh": "市议会星期一关闭了这座旧桥，因为工程师在桥上发现了裂缝。",
    "ja": "技術者がひび割れを見つけたため、市議会は月曜日に古い橋を閉鎖した。",
    "ko": "기술자들이 균열을 발견했기 때문에 시의회는 월요일에 오래된 다리를 폐쇄했다.",
}  # fmt: skip


def parse(tmp_path, rows, name="out", **options):
    (tmp_path / f"{name}.jsonl").write_bytes(jsonl(rows))
    rayem.parse(tmp_path / f"{name}.jsonl", tmp_path / name, workers=0, **options)
    return list(rayem.read_trees(tmp_path / name))


def test_each_document_has_its_language_and_only_english_gets_en(tmp_path):
    rows = [{"id": code, "text": f"{text} {text}"} for code, text in NEWS.items()]
    *found, short = parse(tmp_path, [*rows, {"id": "short", "text": "No."}])
    assert [tree.language for tree in found] == list(NEWS)
    models = {"en": "en", "lt": "prior"}
    assert [t.model.split("@")[0] for t in found] == [models.get(code, "multi") for code in NEWS]
    assert (short.language, short.model) == (None, found[0].model)


def test_where_tests_the_rows_own_language_and_else_the_texts(tmp_path):
    rows = [{"id": code, "text": NEWS[code]} for code in ("en", "de", "fr")]
    rows += [{"id": "said", "text": NEWS["en"], "language": "de"}]
    assert [tree.id for tree in parse(tmp_path, rows, where="language=de")] == ["de", "said"]


def some_rows(rng, languages):
    lines = (ROOT / "rayem/sample/dev.jsonl").read_text().splitlines()
    rows = [{"text": json.loads(line)["text"]} for line in rng.sample(lines, 3)]
    rows += [{"text": f"{NEWS[code]} {NEWS[code]}"} for code in languages]
    rows += [{"text": ["Roads shut.", "Trains ran, although they were late."]}]
    rows += [{"text": "<p>Roads shut.</p><p>Trains ran &amp; ran, as we knew.</p>"}]
    rows += [{"text": 'Ms. Roe said  "We left. It fell when it rained."', "title": "Wet, so shut"}]
    return [{"id": str(k), "title": None} | row for k, row in enumerate(rows)]


def by_id(found, *ignored):
    return {
        tree.id: replace(tree, **dict.fromkeys(("source", "columns", *ignored), ""))
        for tree in found
    }


def corpus_of(tmp_path, rows, **options):
    (tmp_path / "rows.jsonl").write_bytes(jsonl(rows))
    rayem.prepare(
        tmp_path / "rows.jsonl", tmp_path / "corpus", annotator="rules", workers=0, **options
    )
    return tmp_path / "corpus"


def parse_corpus(corpus, **options):
    rayem.parse(corpus, corpus.parent / "of-corpus", workers=0, **options)
    return rayem.read_trees(corpus.parent / "of-corpus")


@pytest.mark.parametrize("seed, model", [(0, None), (1, None), (2, "prior")])
def test_a_tree_is_the_same_by_any_way_in_any_order_and_company(tmp_path, seed, model):
    rng = random.Random(seed)
    rows = some_rows(rng, rng.sample(sorted(NEWS), 4))
    options = {"title_column": "title", "annotator": model and "rules"}
    parser = rayem.load(model, **options)
    alone = by_id(map(parser.parse, rows))
    rng.shuffle(rows)
    shard_mb = rng.choice([0.0005, 0.004, 1])
    assert by_id(parser.parse_many(rows)) == alone
    assert by_id(parse(tmp_path, rows, model=model, shard_mb=shard_mb, **options)) == alone
    corpus = corpus_of(tmp_path, rows, title_column="title", shard_mb=shard_mb)
    assert by_id(parse_corpus(corpus, model=model)) == alone


@pytest.mark.parametrize("name, language", [("en", "en"), ("multi", "de"), ("multi", "es")])
def test_a_tree_is_the_same_by_default_by_a_models_name_and_from_a_copy(tmp_path, name, language):
    rows = some_rows(random.Random(language), [language])
    copy = shutil.copytree(ROOT / "rayem/pretrained" / name, tmp_path / "copy")
    default, named, copied = (
        by_id(rayem.load(model, lang=language).parse_many(rows), "model")
        for model in (None, name, copy)
    )
    assert default == named == copied


@pytest.mark.parametrize("name, language", [("en", "en"), ("multi", "de"), ("prior", "lt")])
def test_a_teachers_target_is_the_tree_that_it_parses(tmp_path, name, language):
    rows, options = some_rows(random.Random(name), [language]), {"title_column": "title"}
    [shard] = open_corpus(locate(corpus_of(tmp_path, rows, lang=language, **options))).shards
    targets = teach([registry.named(name)], shard.read(text=False), 10_000, "cpu")
    parser = rayem.load(name, annotator="rules", lang=language, **options)
    taught, parsed = (
        [(t.edus, t.spans, t.nuclearity, t.relations) for t in found]
        for found in (to_trees(tree_table(shard.read(), *targets)), parser.parse_many(rows))
    )
    assert taught == parsed


def test_an_option_that_a_corpus_cannot_follow_is_refused(tmp_path):
    corpus = corpus_of(tmp_path, [{"id": "a", "text": NEWS["en"]}])
    (edus := tmp_path / "a.edus").write_text(NEWS["en"])
    with pytest.raises(UsageError, match="--edus works on files"):
        rayem.parse(corpus, tmp_path / "out", workers=0, edus=str(edus))
    with pytest.raises(UsageError, match="--where works on files"):
        rayem.parse([corpus, edus], tmp_path / "out", workers=0, where="language=de")


def test_lang_decides_the_model_for_a_corpus_too(tmp_path):
    rows = [{"id": "a", "text": NEWS["en"]}]
    found = by_id(parse_corpus(corpus_of(tmp_path, rows), lang="de"))
    assert found == by_id(parse(tmp_path, rows, lang="de"))
    assert (found["a"].language, found["a"].model[:5]) == ("de", "multi")


def test_conllu_keeps_its_syntax_beside_a_raw_text(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.conllu").write_text(synthetic.conllu(synthetic.document(60)))
    rayem.parse(tmp_path / "in", tmp_path / "alone", model="en", workers=0)
    (tmp_path / "in/b.txt").write_text(NEWS["en"])
    rayem.parse(tmp_path / "in", tmp_path / "beside", model="en", workers=0)
    assert trees(tmp_path / "beside")[0] == trees(tmp_path / "alone")[0]


def test_sentences_that_came_with_the_input_stay_inside_a_quotation(tmp_path):
    sentences = [["She", "said", '"', "Go", "."], ["Go", "now", ".", '"']]
    blocks = (
        "".join(f"{k}\t{w}" + "\t_" * 8 + "\n" for k, w in enumerate(s, 1)) for s in sentences
    )
    (tmp_path / "a.conllu").write_text("\n".join(blocks))
    rayem.parse(tmp_path / "a.conllu", tmp_path / "out", workers=0)
    assert len(trees(tmp_path / "out")[0]["sentences"]) == 2


def test_no_edu_starts_inside_a_hyphenated_word():
    text = "He criticised mail-in voting, the follow-up report and an on-going COVID-19 test drive."
    edus = rayem.load().parse(f"{text} Trump said he would veto mail-in ballots.").edus
    assert not [edu.text for edu in edus if edu.text.endswith("-") or edu.text.startswith("-")]


@pytest.mark.parametrize(
    "option", [{"where": "a=b"}, {"dedupe": True}, {"sample": 3}, {"edus": "x"}]
)
def test_load_refuses_what_only_a_job_can_do(option):
    with pytest.raises(UsageError, match="for jobs on files"):
        rayem.load(**option)


def test_a_model_that_is_named_for_a_foreign_language_is_warned_of(caplog):
    rayem.load("en").parse(NEWS["de"])
    assert "has seen no text in de" in caplog.text


def test_multi_names_relations():
    texts = {
        "de": "Die Mühle wurde geschlossen, weil der Fluss den Hof überflutet hatte.",
        "es": "El molino fue cerrado porque el río había inundado el patio.",
        "fr": "Le moulin a été fermé parce que la rivière avait inondé la cour.",
        "ru": "Мельницу закрыли на прошлой неделе, потому что река затопила двор.",
        "zh": "因为河水淹没了院子，所以磨坊上个星期被关闭了。",
    }
    for language, tree in zip(texts, rayem.load().parse_many(texts.values()), strict=True):
        assert (tree.language, tree.model[:6], len(tree.edus)) == (language, "multi@", 2)
        assert {"causal", "explanation"} & {*tree.relations[0]} and tree.fine_relations


@pytest.mark.parametrize(
    "edus",
    [
        ["Der Minister sagte,", "die alte Brücke über den Fluss sei sicher."],
        ["La alcaldesa dijo", "que el puente viejo es seguro para todos los vehículos."],
    ],
)
def test_a_speaker_has_an_edu_of_their_own_in_every_language(edus):
    assert [edu.text for edu in rayem.load().parse(" ".join(edus)).edus] == edus
