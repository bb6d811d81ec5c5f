"""F1 of the places where sentences start, in treebanks' paragraphs and in NTREX's articles.

python -m benchmarks.sentences DATA
"""

import re
import sys
from itertools import accumulate
from pathlib import Path

from benchmarks.languages import ntrex
from rayem.core.document import Record
from rayem.options import InputOptions
from rayem.text.preparer import Preparer
from rayem.text.rules import Rules

STOPS, QUOTES = ".!?。！？।؟", frozenset('"“”„«»「」『』')
TREEBANKS = {
    "gum/dev/conllu/*": "en",
    "gcdt/dev/conllu/*": "zh",
    "disrpt/deu*.conllu": "de",
    "disrpt/eus*.conllu": "eu",
    "disrpt/nld*.conllu": "nl",
    "disrpt/por*.conllu": "pt",
    "disrpt/spa*.conllu": "es",
    "disrpt/zho*.conllu": "zh",
}


def text_of(sentence):
    """Its words, with a space after each unless the file says otherwise."""
    if given := re.search(r"^# text = (.*)", sentence, re.M):
        return given[1]
    rows = re.findall(r"^\d+\t([^\t]+)\t(.*)", sentence, re.M)
    return "".join(word + " " * ("SpaceAfter=No" not in rest) for word, rest in rows).strip()


def paragraphs(files):
    for file in files:
        for paragraph in re.split(r"^# new(?:par|doc)\b", file.read_text("utf-8"), flags=re.M):
            yield list(filter(None, map(text_of, paragraph.split("\n\n"))))


def plain(article):
    """The sentences that end in a stop and hold no quotation mark."""
    return [each for each in article if each[-1] in STOPS and QUOTES.isdisjoint(each)]


def by_rules(text, lang):
    [words] = Rules(lang).tokenize([text])
    return {words.starts[k] for k in words.sentences[1:]}


def in_tree(text, lang):
    """What a tree's `sentences` say, in which a quotation counts as one sentence."""
    [document] = Preparer(InputOptions(annotator="rules", lang=lang))([Record("a", "a", text)])
    return {document.edus[k].start for k in document.sentences[1:]}


def starts(sentences, lang, find):
    """The sentences as one paragraph, with their true starts and those that are found."""
    space = "" if lang in ("ja", "zh") and find is in_tree else " "
    text = space.join(sentences)
    return text, set(accumulate(len(each + space) for each in sentences[:-1])), find(text, lang)


def f1(texts, lang, find):
    pairs = [starts(sentences, lang, find)[1:] for sentences in texts if sentences]
    return 200 * sum(len(a & b) for a, b in pairs) / sum(len(a) + len(b) for a, b in pairs)


if __name__ == "__main__":
    data = Path(sys.argv[1])
    for pattern, lang in TREEBANKS.items():
        print(f"{pattern}: {f1(paragraphs(data.glob(pattern)), lang, by_rules):.1f}")
    for lang, articles in ntrex(data):
        print(f"ntrex/{lang}: {f1(map(plain, articles), lang, in_tree):.1f}")
