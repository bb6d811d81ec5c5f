"""The paper's equations, written as they read: slow twins of the fast paths."""

from functools import cache

import torch

from rayem.core.forest import preorder


def to_spans(tree):
    """One document's spans, in pre-order."""
    start, _, end = preorder(tree)
    return list(zip(start.tolist(), end.tolist(), strict=True))


@cache
def all_trees(i, j):
    """Every binary tree over [i, j) as a tuple of spans, those that split further left first."""
    if j - i == 1:
        return [()]
    return [
        ((i, j), *left, *right)
        for k in range(i + 1, j)
        for left in all_trees(i, k)
        for right in all_trees(k, j)
    ]


def respects(tree, starts, n):
    """Whether each unit that `starts` opens is a subtree."""
    units = zip(starts, [*starts[1:], n], strict=True)
    return all(j - i == 1 or (i, j) in tree for i, j in units)


def trees_of(forest, batch):
    edges = batch.document_edus
    return [to_spans(forest[edges[d] : edges[d + 1]]) for d in range(len(batch))]


def head(document, first, end):
    tokens = range(first, end)
    roots = [t for t in tokens if document.heads[t] == -1]
    return (roots or [t for t in tokens if document.heads[t] not in tokens])[0]


def span_scorer(model, document):
    """s(i, j) with no dropout, from the 250 values of the span itself."""
    features, encoder, labels = model.features, model.encoder, model.features.labels

    def embedding(table, known, label):
        return table.weight[known.index(label) + 1 if label in known else 0]

    inputs = []
    ends = [*document.edu_tokens[1:], len(document.words)]
    for first, end in zip(document.edu_tokens, ends, strict=True):
        tokens = (first, end - 1, head(document, first, end))
        words = [features.vectors([document.words[t]])[0] for t in tokens]
        tags = [embedding(features.tags, labels.tags, document.tags[t]) for t in tokens]
        relation = embedding(features.relations, labels.relations, document.relations[tokens[2]])
        inputs.append(features.linear(torch.cat([*words, *tags, relation])).relu())
    forward, backward = encoder.lstm(torch.stack(inputs))[0].chunk(2, 1)
    f = dict(enumerate(forward)) | {-1: encoder.outside[0]}
    b = dict(enumerate(backward)) | {len(inputs): encoder.outside[1]}

    def score(i, j):
        span = torch.cat([f[j - 1] - f[i - 1], b[i] - b[j]])
        return (encoder.linear(span) + model.scorer.bias).relu() @ model.scorer.weight

    return score


def margin_loss(score, positive, negatives):
    def total(tree):
        return sum((score(i, j) for i, j in tree), torch.zeros(()))

    return sum(
        (total(negative) + len(set(negative) - set(positive)) - total(positive)).relu()
        for negative in negatives
    )
