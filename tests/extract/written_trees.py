"""Trees written as brackets, with the offsets, sentences and paragraphs of a real text."""

import io
import re
from dataclasses import replace

import rayem
from rayem.core.relations import relation_class
from rayem.extract.outline import ends_sentence
from rayem.formats.trees import read_trees

_NAMES = {
    "said": "attribution-positive",
    "unsaid": "attribution-negative",
    "cause": "causal-cause",
    "result": "causal-result",
    "more": "elaboration-additional",
    "same": "same-unit",
    "and": "joint-list",
}


def tree_and_text(brackets, language="en"):
    """A node is `(NS:said [EDU] [EDU])`. An EDU that starts with ¶ opens a paragraph."""

    def label(found):
        names = [
            _NAMES[found[2]] if role == "S" or "S" not in found[1] else "span" for role in found[1]
        ]
        return f"({found[1]}:{','.join(names)}"

    texts = re.findall(r"\[(.*?)]", brackets)
    shape = re.sub(r"\(([NS]+):(\w+)", label, re.sub(r"\[.*?]", "(EDU x)", brackets))
    [bare] = read_trees(io.BytesIO(shape.encode()), "a.brackets", "a")
    text, edus, paragraphs, sentences = "", [], [0], [0]
    for k, each in enumerate(texts):
        if k:
            text += "\n\n" if each[0] == "¶" else " " * (language not in ("zh", "ja"))
            paragraphs += [k] * (each[0] == "¶")
            sentences += [k] * (
                each[0] == "¶" or (ends_sentence(texts[k - 1]) and not each[0].islower())
            )
        each = each.removeprefix("¶")
        edus.append(replace(bare.edus[k], text=each, start=len(text), end=len(text) + len(each)))
        text += each
    fine = bare.relations or []
    classes = [list(map(relation_class, names)) for names in fine]
    tree = rayem.Tree(
        "a", "a", edus, bare.spans, bare.nuclearity, classes, fine_relations=fine,
        confidence=[0.9] * len(fine), language=language, sentences=sentences, paragraphs=paragraphs,
    )  # fmt: skip
    return tree, text
