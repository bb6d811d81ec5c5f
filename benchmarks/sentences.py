"""F1 of the places where sentences start, in each treebank's paragraphs as plain text.

python -m benchmarks.sentences DATA
"""

import re
import sys
from itertools import accumulate
from pathlib import Path

from rayem.text.rules import Rules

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


def f1(files, lang):
    shared = total = 0
    for file in files:
        for paragraph in re.split(r"^# new(?:par|doc)\b", file.read_text("utf-8"), flags=re.M):
            sentences = list(filter(None, map(text_of, paragraph.split("\n\n"))))
            gold = set(accumulate(len(each) + 1 for each in sentences[:-1]))
            [words] = Rules(lang).tokenize([" ".join(sentences)])
            found = {words.starts[k] for k in words.sentences[1:]}
            shared, total = shared + len(gold & found), total + len(gold) + len(found)
    return 200 * shared / total


if __name__ == "__main__":
    for pattern, lang in TREEBANKS.items():
        print(f"{pattern}: {f1(Path(sys.argv[1]).glob(pattern), lang):.1f}")
