"""News conventions hold whoever proposes the cuts. ' | ' parts EDUs, and ' || ' sentences."""

from itertools import pairwise
from unicodedata import normalize
from unittest import mock

import numpy as np
import pytest

import rayem
from rayem.core.document import Record
from rayem.core.errors import UsageError
from rayem.formats.tree_table import to_trees
from rayem.models import registry
from rayem.models.baseline import Baseline
from rayem.options import InputOptions
from rayem.pipeline.parsing import Pipeline
from rayem.text.preparer import Article, Preparer


def marked(doc):
    joints = [" || " if k in doc.sentences else " | " for k in range(len(doc.edus))]
    return "".join(joint + edu.text for joint, edu in zip(joints, doc.edus, strict=True))[4:]


def prepare(text, kind="text", segment=None, **options):
    record, options = Record("a", "a", text, kind), InputOptions(annotator="rules", **options)
    if segment is None:
        return Preparer(options)([record])[0]
    model = registry.named("en")
    with mock.patch.object(model, "parser", lambda device: segment()):
        return next(to_trees(Pipeline(model, options).parse([Article(record, "en")]).table))


def unmarked(text):
    return text.replace(" || ", " ").replace(" | ", " ")


class AroundBrackets(Baseline):
    """It cuts as a model trained on treebanks would."""

    def edu_starts(self, batch):
        words = ["", *(batch.words.values[code] for code in batch.words.codes)]
        return np.array([word in "([" or before in ")]:—" for before, word in pairwise(words)])


@pytest.mark.parametrize("segment", [None, AroundBrackets])
@pytest.mark.parametrize(
    "text",
    [
        "ELM CITY, Ohio (AP) — || The dam held.",
        "LONDON, May 4 (Reuters) - || Rates fell.",
        "PARIS -- || Rates fell.",
        "Sen. Ann Roe (D-N.Y.) voted no.",
        "Ann Roe (@roe) wrote it.",
        "Gov. Al Poe (R) signed it.",
        "Shares of Acme (NASDAQ: ACM) fell.",
        "It fell in 1902.[1][note 2] || It rose[3] later. [4, 5] || It stands.",
        "We follow Roe et al. [2011] in this. || It works.",
        "It opens at 8 p.m. EST on the pier. || It ends at 11 p.m. || Police will attend.",
    ],
)
def test_conventions(text, segment):
    assert marked(prepare(unmarked(text), segment=segment)) == text


@pytest.mark.parametrize(
    "lang, text",
    [
        ("en", "She took the file | (no. 4. || She read it. || He left | (as usual)."),
        ("de", "Es schloss im 19. Jahrhundert. || 40 Leute gingen. || Siehe Abs. 2 dazu."),
        ("de", "Das Werk, das dort steht, schloss, | weil der Fluss stieg."),
        (
            "es-MX",
            "La presa (de 1902) aguantó, | pero el puente cayó, | dejando aislado al pueblo.",
        ),
        ("zh", "河水不断上涨，工厂只好关门，|但是没有人受伤。"),
    ],
)
def test_sentences_and_other_languages(lang, text):
    found = marked(prepare(unmarked(text).replace("|", ""), lang=lang))
    assert found.replace("， | ", "，|") == text


def test_a_headline_is_one_edu():
    assert len(prepare("Dam holds: The Future of Fishing Is Safe\n\nIt held.").edus) == 2


def test_an_unknown_language_is_a_usage_error():
    with pytest.raises(UsageError, match="--lang elvish is unknown"):
        InputOptions(lang="elvish")


def test_a_particle_stays_with_its_relative_clause():
    rows = ["他 2 nsubj", "写 4 acl:relcl", "的 2 mark:relcl", "信 5 nsubj", "长 0 root"]
    lines = [[str(k), row[0], *"____", *row.split()[1:], *"__"] for k, row in enumerate(rows, 1)]
    record = Record("a", "a", "\n".join(map("\t".join, lines)), "conllu")
    [doc] = Preparer(InputOptions())([record])
    assert "的" not in [edu.text for edu in doc.edus]


@pytest.mark.parametrize("segment", [None, AroundBrackets])
def test_front_matter_code_and_rules(segment):
    fence = "```py\nif a (b): stop. Then\n\n# go\n```"
    text = f"---\ndate: 2024\ntitle: 'On dams'\n---\nRun it.\n\n{fence}\n\n* * *\n\nIt ends."
    doc = prepare(text, "markdown", segment)
    assert [edu.text for edu in doc.edus] == ["On dams", "Run it.", f"{fence}\n\n* * *", "It ends."]
    assert all(text[edu.start : edu.end] == edu.text for edu in doc.edus)
    assert segment or doc.headings == [1, 0, 0, 0]


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_markdown_with_other_line_ends(newline):
    text = "---\ntitle: On dams\n---\n> Run it\n> today.\n\n***\n\nIt ends at § 4."
    clean, other = (prepare(t, "markdown") for t in (text, text.replace("\n", newline)))
    assert " ".join(clean.words) == "On dams Run it today . It ends at § 4 ."
    assert other.words == clean.words


def test_labels_are_satellites_and_a_quotation_is_a_subtree_under_its_attribution():
    paragraphs = [
        "By Ann Roe and Al Poe, Staff Writers",
        "Crews wait, while the river rises. It is dawn. (AP Photo/Al Poe)",
        "ELM (AP) — The old dam held through the night.",
        '"We were lucky. The water was high. It will not last," Roe said.',
        "___",
        "(Reporting by Ann Roe; Editing by Al Poe)",
    ]
    tree = rayem.load(baseline="prior", annotator="rules").parse("\n\n".join(paragraphs))
    assert len(tree.edus) == 9
    roles = dict(zip(map(tuple, tree.spans), tree.nuclearity, strict=True))
    assert [role for (start, _), role in roles.items() if start < 3] == ["SN"] * 3
    assert ((4, 7) in roles, roles[4, 8]) == (True, "NS")


def test_decomposed_text_gives_the_tree_of_composed_text():
    text = "Été à Orléans\n\nÉlise a fermé l’école, parce que la rivière déborde. 한국 간다."
    composed, decomposed = (prepare(normalize(form, text), lang="fr") for form in ("NFC", "NFD"))
    assert decomposed.words == composed.words
    assert marked(decomposed) == normalize("NFD", marked(composed))
    assert decomposed.headings == composed.headings


def test_a_long_run_of_flags_is_flags():
    assert set(prepare("🇩🇪" * 40_000).words) == {"🇩🇪"}


def test_no_language_does_worse_than_sentences_alone(treebanks):
    from benchmarks.languages import scores

    table = [scores(file) for file in sorted((treebanks / "disrpt").glob("*.conllu"))]
    gains = [min(by_rule) - sentences for sentences, *by_rule in table]
    assert min(gains) > -1
    assert sum(gains) / len(gains) > 3


@pytest.mark.parametrize(
    "text",
    [
        '"Nobody rang," | a porter told the Herald.',
        "“It holds,” | said Roe.",
        'In a note, "Officials told us little" stood out.',
    ],
)
def test_a_speech_tag_is_an_edu_whoever_cuts(text):
    assert marked(prepare(unmarked(text), segment=AroundBrackets)) == text
