"""Trees that lack what a table is made of. Their documents would drop out of it unnoticed."""

from collections.abc import Mapping

from rayem.core.errors import RayemError
from rayem.core.relations import SPAN
from rayem.core.text import commonest, counted, printable
from rayem.core.tree import Tree
from rayem.formats.branches import PLACEHOLDER
from rayem.models.registry import TEACHER


def has_relations(tree: Tree) -> bool:
    """Only a tree that names its model can show, with a single EDU, that the model names none."""
    if not tree.spans:
        return tree.relations is not None or tree.model is None
    return any(
        name not in (SPAN, PLACEHOLDER, "") for names in tree.relations or () for name in names
    )


def describe_missing(languages: Mapping[str, int]) -> str:
    """The trees without relations, counted by language, and the cure."""
    total = sum(languages.values())
    counts = commonest({code or "unknown language": count for code, count in languages.items()})
    return (
        f"{counted(total, 'tree')} {'has' if total == 1 else 'have'} no relations ({counts}), so "
        "no table of relations, quotations or causes can cover them. Parse such documents with "
        f"--model {TEACHER}, which names relations in about a hundred languages, or with a model "
        "that you train on their language."
    )


def refusal(tree: Tree, lacking: str, cure: str) -> RayemError:
    return RayemError(printable(f"The tree of {tree.id!r} has no {lacking}. {cure}"))
