"""Relation names, and the classes that they are scored and predicted in."""

from collections.abc import Sequence

SPAN = "span"  # the name of a nucleus beside a satellite; it is no relation
SAME_UNIT = "same-unit"  # joins the halves of a clause that another clause interrupts


def relation_class(name: str) -> str:
    """The name's part before a hyphen, in lower case. `same-unit` stays whole."""
    name = name.lower()
    return SAME_UNIT if name.startswith(SAME_UNIT) else name.partition("-")[0]


def node_class(names: Sequence[str]) -> str:
    """The class of a node, from its children's names: that of the first which is not `span`.

    It is `span` if no child has another name.
    """
    return next((found for found in map(relation_class, names) if found != SPAN), SPAN)
