"""Main statements and summaries beside an article's first sentences, by kind of article.

usage: python -m benchmarks.main_statements DATA [MODEL]

DATA holds text/. The right sentence is the main statement of a model-labelled tree, from the
treebank's dev and test parts, on which no packaged model was trained.
"""

import sys
from itertools import pairwise
from pathlib import Path

import numpy as np

import rayem
from rayem.extract.main_statement import statements
from rayem.extract.outline import Outline
from rayem.extract.rows import Extraction
from rayem.extract.sentences import count_words
from treebank import rows
from treebank.join import joined

KINDS = {"News": "wikinews", "Features": "onestop", "Opinion": "en-slate"}
WORDS, LEAD_WORDS = 50, 12


def articles(data, source):
    """Each text that has a labelled tree, with the middle of that tree's main statement."""
    unseen = (row for row in rows.read(rows.NEWS) if row.part in ("dev", "test"))
    for text, tree in joined(data, (row for row in unseen if row.source == source)):
        [row] = Extraction(main=True).rows(tree)
        yield text, (row["start"] + row["end"]) // 2


def scores(tree, middle):
    """Whether each choice holds the right sentence, and the main statement's confidence."""
    outline, [row] = Outline(tree), Extraction(main=True).rows(tree)
    sentences = [outline.excerpt(span) for span in statements(outline)]
    fitting = np.cumsum([count_words(sentence.text) for sentence in sentences]) <= WORDS
    opening = sentences[: max(fitting.sum(), 1)]
    summary = tree.summary(WORDS, count_words)
    chosen = sentences[:1], opening, summary
    first, first_few, summarised = (any(x.start <= middle <= x.end for x in xs) for xs in chosen)
    return first, row["start"] <= middle <= row["end"], first_few, summarised, row["confidence"]


def is_in_lead(text, tree):
    """The lead is the first paragraph of some length below the headline."""
    lead = next((each for each in text.split("\n\n")[1:] if count_words(each) >= LEAD_WORDS), text)
    return tree.main_statement() in lead


def main(data, model=None):
    parser, everything = rayem.load(model), []
    print(f"| | Articles | First sentence | Main statement | First {WORDS} words | Summary |")
    print("|---" * 6 + "|")
    for kind, source in KINDS.items():
        texts, middles = zip(*articles(Path(data), source), strict=True)
        found = list(map(scores, parser.parse_many(texts), middles))
        shares = (f"{share:.0%}" for share in np.mean(found, 0)[:4])
        print(f"| {kind} | {len(texts)} |", " | ".join(shares), "|")
        everything += found
    texts = list(rows.texts_of(Path(data), "wikinews").values())[-100:]  # These have no tree.
    leads = sum(map(is_in_lead, texts, parser.parse_many(texts)))
    print(f"The main statement is in the lead of {leads} of {len(texts)} further news articles")
    _, right, _, _, confidence = np.array(everything).T
    for low, high in pairwise(np.quantile(confidence, [0, 1 / 3, 2 / 3, 1])):
        some = (low <= confidence) & (confidence <= high)
        print(f"Confidence {low:.2f} to {high:.2f}: {right[some].mean():.0%} of {some.sum()} right")


if __name__ == "__main__":
    main(*sys.argv[1:])
