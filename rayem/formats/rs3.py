"""RSTTool's and rstWeb's XML. Of `.rs4`, the signals and secondary edges are passed over.

A satellite hangs on its nucleus, and a `span` group above the nucleus stands for the two.

EDUs are in the file's order, a nucleus with several satellites is one node, and the members of a
group with no nucleus all become nuclei. The header declares each name as `rst`, `multinuc` or both.
Where a name is both, rst2dep's `rsd2rs3` can take a satellite for a nucleus, so `rayem convert` is
the safer way to this format.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, BinaryIO

from lxml import etree

from rayem.core.nodes import Node
from rayem.core.tree import Tree
from rayem.formats.branches import (
    PLACEHOLDER,
    Branch,
    Builder,
    MalformedError,
    escape,
    labels,
    reserved,
    unescape,
)

Element = Any

_TEXT = reserved("[\ufffe\uffff]", allowed="\t\n")
# rstWeb has written "R&D" unescaped. lxml's own recovery would drop the "&D".
_BARE_AMPERSAND = re.compile(rb"(<!\[CDATA\[.*?(?:]]>|\Z))|&(?!#?[\w.:-]+;)", re.DOTALL)


def read(stream: BinaryIO, id: str, source: str) -> Iterator[Tree]:
    document = _parse(stream.read())
    multinuclear = {rel.get("name") for rel in document.iter("rel") if rel.get("type") != "rst"}
    leaves = {segment: k for k, segment in enumerate(document.iter("segment"))}
    order, below = _top_down(list(document.iter("segment", "group")))

    builder = Builder()
    spans: dict[Element, tuple[int, int]] = {}  # of an element with its satellites
    for element in reversed(order):
        children = [child for child in below[element] if child in spans]
        members = _members(element, children, multinuclear)
        if element not in leaves and not members:  # Tools let a group be saved with no nucleus.
            members = set(children)
        core: list[Branch] = []
        satellites: list[Branch] = []
        for child in children:
            role = "N" if child in members else "S"
            branch = Branch(*spans[child], role, unescape(child.get("relname") or PLACEHOLDER))
            (core if child in members else satellites).append(branch)
        if element in leaves:
            core = [Branch(leaves[element], leaves[element] + 1)]
        # Nuclei with a satellite between them make one node with it.
        if core and max(core).end - min(core).start == sum(b.end - b.start for b in core):
            core = [Branch(*builder.join(core), "N", "span")]
        if core or satellites:
            spans[element] = builder.join(core + satellites, element.sourceline)
    texts = [unescape("".join(segment.itertext()).strip()) for segment in leaves]
    yield builder.finish(id, source, texts, [Branch(*spans[e]) for e in below[None] if e in spans])


def _parse(data: bytes) -> Element:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True)
    if b"\0" not in data:  # UTF-16 has zero bytes, and cannot be repaired byte by byte
        data = _BARE_AMPERSAND.sub(lambda found: found[1] or b"&amp;", data)
    try:
        document = etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise MalformedError(f"it is not well-formed XML: {error.msg}", error.lineno) from None
    for entity in document.iter(etree.Entity):
        reason = f"rayem resolves no entities; write out {entity.text}"
        raise MalformedError(reason, entity.sourceline)
    return document


def _top_down(elements: list[Element]) -> tuple[list[Element], dict[Element, list[Element]]]:
    """The elements with parents first, and each one's children. The roots are those of None."""
    by_id: dict[str, Element] = {}
    for element in elements:
        if by_id.setdefault(element.get("id"), element) is not element:
            raise MalformedError(f"id {element.get('id')!r} is used twice", element.sourceline)
    below = defaultdict(list)
    for element in elements:
        parent = element.get("parent") or None
        if parent not in by_id and parent not in (None, "0"):
            raise MalformedError(f"parent {parent!r} is not in the file", element.sourceline)
        below[by_id.get(parent) if parent else None].append(element)
    order = list(below[None])
    for element in order:
        order += below[element]
    if lost := set(elements) - set(order):
        line = min(element.sourceline for element in lost)
        raise MalformedError("this element's parents form a cycle", line)
    return order, below


def _members(element: Element, children: list[Element], multinuclear: set[str]) -> set[Element]:
    """The children that make up a group, as against the satellites that hang on it."""
    if element.tag == "segment":
        return set()
    names = {"span"}
    if element.get("type") != "span":
        # A name may be declared both ways. The members are then those that share theirs.
        uses = Counter(child.get("relname") for child in children)
        declared = {name for name in uses if name in multinuclear}
        shared = {name for name in declared or uses if uses[name] > 1}
        names |= shared or declared
    return {child for child in children if child.get("relname") in names}


def write(tree: Tree) -> str:
    root = tree.root
    segments = [etree.Element("segment", id=str(k + 1)) for k in range(root.end)]
    for segment, edu in zip(segments, tree.edus, strict=True):
        segment.text = escape(edu.text, _TEXT)
    groups: list[Element] = []
    declared: set[tuple[str, str]] = set()

    def group(kind: str) -> Element:
        groups.append(etree.Element("group", id=str(root.end + len(groups) + 1), type=kind))
        return groups[-1]

    def attach(child: Element, parent: Element, name: str, kind: str | None = None) -> Element:
        if kind:
            name = PLACEHOLDER if name == "span" else escape(name, _TEXT)
            declared.add((name, kind))
        child.attrib.update({"parent": parent.get("id"), "relname": name})
        return parent

    nodes = list(tree.walk())
    multinuclear = {"span", PLACEHOLDER}
    for node in nodes:
        if len(names := [name for _, role, name in labels(node) if role == "N"]) > 1:
            multinuclear.update(names)
    made: dict[Node, Element] = {}
    for node in reversed(nodes):
        if not node.children:
            made[node] = segments[node.start]
            continue
        central = [(made[child], name) for child, role, name in labels(node) if role == "N"]
        satellites = [(made[child], name) for child, role, name in labels(node) if role == "S"]
        top = central[0][0]
        if len(central) > 1:
            top = group("multinuc")
            for member, name in central:
                attach(member, top, name, "multinuc")
        if satellites:
            # On a multinuclear group, a satellite with a multinuclear name would pass for a member.
            if top.get("type") == "multinuc" and any(n in multinuclear for _, n in satellites):
                top = attach(top, group("span"), "span")
            for satellite, name in satellites:
                attach(satellite, top, name, "rst")
            top = attach(top, group("span"), "span")
        made[node] = top

    document = etree.Element("rst")
    relations = etree.SubElement(etree.SubElement(document, "header"), "relations")
    relations.extend(etree.Element("rel", name=name, type=kind) for name, kind in sorted(declared))
    etree.SubElement(document, "body").extend(segments + groups)
    return str(etree.tostring(document, encoding="unicode", pretty_print=True))
