"""The spaCy pipeline component `rayem`. spaCy imports this file through an entry point."""

import json
from collections.abc import Iterable, Iterator
from itertools import tee
from typing import TYPE_CHECKING

from spacy.language import Language
from spacy.tokens import Doc

import rayem

if TYPE_CHECKING:
    from rayem.api.tree import Tree

KEY = "rayem.discourse"  # The tree is kept in `user_data` as JSON, so that spaCy can save it.


@Language.factory(
    "rayem", assigns=["doc._.discourse"], default_config={"model": None, "baseline": None}
)
def make_component(
    nlp: Language, name: str, model: str | None, baseline: str | None
) -> "Discourse":
    lang = None if nlp.lang == "xx" else nlp.lang  # xx is spaCy's code for any language
    return Discourse(rayem.load(model, baseline=baseline, lang=lang))


class Discourse:
    """Sets `doc._.discourse` to the document's tree, or to None if it cannot be parsed."""

    def __init__(self, parser: "rayem.Parser") -> None:
        self._parser = parser
        Doc.set_extension("discourse", getter=_tree, force=True)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int | None = None) -> Iterator[Doc]:
        from rayem.formats import tree_json

        docs, copies = tee(docs)
        for doc, tree in zip(docs, self._parser.parse_many(copies, on_error="none"), strict=True):
            doc.user_data[KEY] = tree and tree_json.write(tree)
            yield doc


def _tree(doc: Doc) -> "Tree | None":
    from rayem.api.tree import Tree
    from rayem.formats import tree_json

    stored = doc.user_data.get(KEY)
    return Tree._of(tree_json.from_row(json.loads(stored))) if stored else None
