"""The word lists of English EDU segmentation. Other languages have theirs in `clause_styles`."""

from functools import cache


@cache
def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _verbs(regular: str, irregular: str) -> frozenset[str]:
    forms = set(irregular.split())
    for verb in regular.split():
        stem = verb.removesuffix("e")
        forms |= {verb, verb + "s", stem + "ed", stem + "ing"}
    return frozenset(forms)


OPENERS = word_set("( [ { “ ‘ „ « `` ` （ 【 「 『 《 ¿ ¡ < -lrb- -lsb-")
QUOTES = word_set("\" '")
BRACKETS = {"(": ")", "[": "]", "（": "）", "【": "】"}
DASHES = word_set("— – -- --- ——")
STOPS = word_set("; : ； ：")
COMMAS = word_set(", ， ،")

# Verbs of saying and thinking: what they report is an EDU of its own.
REPORTING = _verbs(
    "acknowledge add agree announce answer argue ask assert assume believe caution claim comment "
    "complain concede conclude confirm contend decide declare demonstrate determine disclose "
    "discover doubt estimate expect explain fear figure hope imagine indicate insist learn "
    "maintain mention note notice observe predict promise propose realise realize recall "
    "recognize recommend remember remind report respond reveal state suggest suppose suspect "
    "understand urge warn wonder",
    "say says said saying tell tells told telling think thinks thought thinking know knows knew "
    "known knowing feel feels felt find finds found hear hears heard write writes wrote show "
    "shows showed shown showing guess wish admit admits admitted deny denies denied reply replied "
    "stress stressed understood forget forgot forecast",
)
COORDINATORS = word_set("and but or yet so nor then")
SUBORDINATORS = word_set(
    "because if when while although though unless until whereas whenever whilst cause despite "
    "according whereby weil wenn obwohl während nachdem sondern lorsque parce porque aunque"
)
RELATIVES = word_set("who which whose whom where")
SUBJECTS = word_set("i you he she it we they there")
NOMINATIVES = word_set("i he she we they")
AUXILIARIES = word_set(
    "am is are was were has have had do does did will would can could may might must shall should "
    "'s 're 've 'm 'll 'd ’s ’re ’ve ’m ’ll ’d ca wo said says"
)
PREPOSITIONS = word_set("in on at of for with by to from through under about into")
# Before a gerund, these open a clause.
BEFORE_GERUND = word_set("by after before without while for of upon than")
# Phrases that are EDUs without a verb, by their first words.
PHRASES = word_set("despite according because including regardless instead rather unlike based")
FILLERS = word_set("uh um oh well yeah yes no okay ok like so now however also then and but")
LINKS = FILLERS | {"or", "that"}
WH_WORDS = word_set("what whatever how where when who whoever why")
# Verbs whose that-clause completes them, like an object.
LINKING = _verbs("appear require seem", "is are was were be been 's ’s mean means meant")
DETERMINERS = word_set("the a an this these his her its their our my your")
SENTENCE_OPENERS = SUBJECTS | DETERMINERS | word_set("but however in if when that as some many")
