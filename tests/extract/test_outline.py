from rayem.extract.main_statement import main_sentence
from rayem.extract.outline import Outline
from tests.trees import tree


def test_a_treebanks_headline_and_date_are_not_part_of_its_lead():
    names = [["organization-heading", "span"], ["context", "span"], ["attribution", "span"]]
    shape = "(SN Mill_shuts (SN Friday_,_May_8 (SN Owners_said Lowmarket_will_suffer_.)))"
    story = tree(shape, relations=names)
    assert Outline(story).sentences == [(0, 1), (1, 2), (2, 4)]
    assert main_sentence(story, Outline(story)) == (2, 4)


def test_without_capitals_a_headline_is_told_by_how_much_it_is_joined_to():
    story = tree("(SN 工厂关闭 (NS (SN 因为下雨 工厂今天关闭。) 工人回家。))")
    assert Outline(story).sentences == [(0, 1), (1, 3), (3, 4)]


def test_a_bracket_or_the_word_i_opens_no_sentence():
    assert Outline(tree("(NS (NS The_mill [1]) I_saw_has_shut.)")).sentences == [(0, 3)]
