"""Trees beside their text, as one HTML page that needs no network."""

import html
from collections.abc import Iterable, Mapping
from functools import cache
from typing import TYPE_CHECKING

from rayem.core.relations import GUM, SETS, look_up, relation_set
from rayem.core.tree import Tree
from rayem.report.page_data import describe, stored

if TYPE_CHECKING:
    from jinja2 import Environment


def page(
    trees: Iterable[Tree], gold: Mapping[str, Tree] | Iterable[Tree] | None = None, note: str = ""
) -> str:
    """The viewer. A tree is shown beside the gold tree that has its id, if there is one."""
    truth = gold if isinstance(gold, Mapping) else {tree.id: tree for tree in gold or ()}
    documents = [
        describe(tree, truth[tree.id]) if tree.id in truth else describe(tree) | stored(tree)
        for tree in trees
    ]
    template = templates().get_template("viewer.html")
    return template.render(documents=documents, note=note, relations=_relations())


def _relations() -> list[tuple[str, str, str, bool]]:
    """Each name that the editor knows, its class, its meaning, and whether it is always offered."""
    sets = list(map(relation_set, SETS))
    names = dict.fromkeys(name for each in sets for name in (*each.relations, *each.classes))
    offered = relation_set(GUM).relations
    return [(n, look_up(n).relation_class, look_up(n).meaning, n in offered) for n in names]


def is_page(opening: bytes) -> bool:
    """Whether a file that starts with these bytes is a page that `page` wrote."""
    title = "<title>Discourse trees · rayem</title>".encode()
    return opening.startswith(b"<!doctype html>") and title in opening


def fragment(tree: Tree) -> str:
    """One tree for a notebook, in a frame that keeps its styles and keys to itself."""
    inner = templates().get_template("fragment.html").render(documents=[describe(tree)])
    rows = sum(10 + 24 * (1 + len(edu.text) // 60) for edu in tree.edus)
    height = min(110 + rows + 16 * len(tree.paragraphs), 640)
    return (
        f'<iframe sandbox="allow-scripts" title="Discourse tree" srcdoc="{html.escape(inner)}" '
        f'style="width:100%;height:{height}px;border:0"></iframe>'
    )


@cache
def templates() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    loader = PackageLoader("rayem.report", "pages")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment
