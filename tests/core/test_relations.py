import pytest

from rayem.core.document import Edu
from rayem.core.metric import relation_counts
from rayem.core.relations import SETS, look_up, node_class, relation_class, relation_set
from rayem.core.tree import Tree


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Causal-result", "causal"),
        ("Same-Unit", "same-unit"),
        ("elaboration-object-attribute-e", "elaboration"),
        ("List", "joint"),
        ("consequence-s-e", "cause"),
        ("TextualOrganization", "textual-organization"),
        ("manner-means", "manner-means"),
        ("non-volitional-result", "non-volitional-result"),
        ("E-Elaboration", "e-elaboration"),
        ("my-own-e", "my-own-e"),
    ],
)
def test_a_names_class(name, expected):
    assert relation_class(name) == node_class(["span", name]) == expected


def test_gums_classes_are_the_first_parts_of_its_names_and_stay_as_they_are():
    gum = relation_set("gum")
    assert (len(gum.relations), len(gum.classes)) == (32, 15)
    assert all(relation_class(n) == n.split("-")[0] for n in gum.relations if n != "same-unit")
    assert all(relation_class(name) == name and look_up(name).meaning for name in gum.classes)


@pytest.mark.parametrize("name", SETS)
def test_each_relation_has_a_class_a_meaning_and_an_example(name):
    listed = relation_set(name)
    classes = {relation.relation_class for relation in listed.relations.values()}
    assert classes == set(listed.classes or listed.relations)
    assert all(each.meaning and "[" in each.example for each in listed.relations.values())


@pytest.mark.parametrize(
    ("other", "classes"), [("List", {"enablement", "joint"}), ("joint-list", {"purpose", "joint"})]
)
def test_the_gold_trees_set_settles_a_name_that_two_sets_list(other, classes):
    names = [["span", "purpose"], [other, other]]
    tree = Tree(id="a", source="", edus=[Edu(t) for t in "abc"], spans=[(0, 3), (1, 3)],
                nuclearity=["NS", "NN"], relations=names)  # fmt: skip
    assert set(relation_counts(tree, tree, "relation", False)) == classes
