"""Relations, their classes and their meanings, as the files in `relation_sets/` give them."""

from __future__ import annotations

import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

SPAN = "span"  # the name of a nucleus beside a satellite; it is no relation
GUM = "gum"
SETS = (GUM, "rst-dt", "classic")  # Of two sets that list a name, the earlier one decides.


@dataclass(frozen=True)
class Relation:
    relation_class: str
    meaning: str  # what the named part does, as in "gives the cause of the nucleus"
    example: str = ""  # The named part stands in brackets.


@dataclass(frozen=True)
class RelationSet:
    classes: dict[str, str]  # each with its meaning
    relations: dict[str, Relation]

    def find(self, name: str) -> Relation | None:
        """The relation or class of this lower-case name. RST-DT adds -e to an embedded unit's."""
        if name in self.classes and name not in self.relations:
            return Relation(name, self.classes[name])
        return self.relations.get(name.removesuffix("-e"))


@cache
def relation_set(name: str) -> RelationSet:
    data = tomllib.loads((files(__package__) / f"relation_sets/{name}.toml").read_text("utf-8"))
    relations = {
        relation: Relation(row["class"], row["meaning"], row["example"])
        for relation, row in data["relations"].items()
    }
    return RelationSet(data["classes"], relations)


def set_of(names: Iterable[str]) -> str:
    """The set that lists most of these names.

    It settles the few on which sets disagree: `purpose` is a class of GUM, and in RST-DT a
    relation of the class `enablement`.
    """
    distinct = {name.lower() for name in names}
    return max(SETS, key=lambda each: sum(bool(relation_set(each).find(n)) for n in distinct))


@lru_cache(maxsize=4096)
def look_up(name: str, prefer: str = GUM) -> Relation:
    """What the sets say of a name. One that none lists is its own class, with no meaning."""
    name = name.lower()
    listed = (relation_set(each).find(name) for each in (prefer, *SETS))
    return next(filter(None, listed), Relation(name, ""))


def relation_class(name: str, prefer: str = GUM) -> str:
    """The class of a relation, in lower case: `causal` for `causal-result`."""
    return look_up(name, prefer).relation_class


def node_relation(names: Sequence[str]) -> str:
    """A node's relation, in lower case: its first child's that is not `span`, or else `span`."""
    return next((name for name in map(str.lower, names) if name != SPAN), SPAN)


def node_class(names: Sequence[str], prefer: str = GUM) -> str:
    return relation_class(node_relation(names), prefer)
