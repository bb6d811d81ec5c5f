"""Seeded random documents, for tests and benchmarks that need no real text."""

import numpy as np

from rayem.core.document import Document, Edu
from rayem.core.table import to_batch, to_table

TAGS = ["NN", "VBD", "IN", "DT", "JJ", "RB"]
UPOS = ["NOUN", "VERB", "ADP", "DET", "ADJ", "ADV"]
RELATIONS = ["nsubj", "obj", "advcl", "ccomp", "conj", "mark", "acl", "det"]


def document(edus, seed=0, *, sentence=0.45, paragraph=0.3, vocabulary=300):
    """An EDU opens a sentence, and a sentence a paragraph, with the given probabilities."""
    rng = np.random.default_rng([seed, edus])
    lengths = rng.integers(2, 14, edus)
    edges = np.concatenate([[0], np.cumsum(lengths)]).tolist()
    ranks = np.minimum(rng.zipf(1.2, edges[-1]), rng.integers(1, vocabulary, edges[-1]))
    words = ["w" + "".join(chr(97 + int(digit)) for digit in str(rank)) for rank in ranks]
    kinds = rng.integers(len(TAGS), size=len(words))
    relations = [RELATIONS[k] for k in rng.integers(len(RELATIONS), size=len(words))]
    sentences = [0] + [k for k in range(1, edus) if rng.random() < sentence]
    paragraphs = [0] + [k for k in sentences[1:] if rng.random() < paragraph]
    heads = [-1] * len(words)
    for first, end in zip(sentences, [*sentences[1:], edus], strict=True):
        order = rng.permutation(np.arange(edges[first], edges[end])).tolist()
        relations[order[0]] = "root"
        for k in range(1, len(order)):
            heads[order[k]] = order[int(rng.random() * k)]
    return Document(
        id=f"d{seed}",
        source=f"synthetic:{seed}",
        words=words,
        tags=[TAGS[k] for k in kinds],
        upos=[UPOS[k] for k in kinds],
        relations=relations,
        heads=heads,
        edus=[Edu(" ".join(words[edges[k] : edges[k + 1]])) for k in range(edus)],
        edu_tokens=edges[:-1],
        sentences=sentences,
        paragraphs=paragraphs,
        headings=[0] * len(paragraphs),
    )


def documents(sizes, seed=0, **shape):
    return [document(size, seed * 100_000 + k, **shape) for k, size in enumerate(sizes)]


def batch(sizes, seed=0, **shape):
    return to_batch(to_table(documents(sizes, seed, **shape)))


def conllu(doc):
    """The document as CoNLL-U with DISRPT's EDU marks."""
    lines = [f"# newdoc id = {doc.id}"]
    edges = [*doc.edu_tokens, len(doc.words)]
    for first, end in zip(doc.sentences, [*doc.sentences[1:], len(doc.edus)], strict=True):
        lines += ["# newpar"] * (first in doc.paragraphs)
        base = edges[first]
        for t in range(base, edges[end]):
            head = doc.heads[t] - base + 1 if doc.heads[t] >= 0 else 0
            misc = "Seg=B-seg" if t in doc.edu_tokens else "_"
            labels = [doc.upos[t], doc.tags[t], "_", head, doc.relations[t]]
            lines.append("\t".join(map(str, [t - base + 1, doc.words[t], "_", *labels, "_", misc])))
        lines.append("")
    return "\n".join(lines) + "\n"
