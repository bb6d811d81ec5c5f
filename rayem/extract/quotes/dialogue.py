"""Speech in a paragraph that a dash opens, as Spanish, Polish, Russian and Swedish print it."""

import re

from rayem.extract.stretches import Stretch, Text

DASHES = ("– ", "— ", "―", "—")
LONGEST = 2000  # characters before the tag
# —No nos iremos —dijo una vecina—. Esta es nuestra casa.
_AFTER_DASH = re.compile(
    r" [–—] ?(?P<tag>(?:[^\s–—]+ ){0,14}?[^\s–—]+?(?:—[.,]|(?= ?[–—])|(?<=\.)$))"
)
# – Vi stannar här, säger en granne. Det är vårt hem.
_AFTER_COMMA = re.compile(
    r"[,!?] (?P<tag>(?:säger|sa|sade|berättar|sier|forteller|siger|sagde|fortæller) [^.!?]+\.)"
    r"|[,!?] (?P<last>(?:[^\s,.]+ ){1,5}(?:sanoo|sanoi|kertoo|kertoi|toteaa)\.)"
)


def tag_in(text: Text, paragraph: Stretch) -> Stretch | None:
    if not text.string.startswith(DASHES, paragraph.start):
        return None
    first, end = paragraph.start + 1, min(paragraph.end, paragraph.start + LONGEST)
    found = _AFTER_COMMA.search(text.string, first, end)
    if not found:
        dashed = _AFTER_DASH.finditer(text.string, first, end)
        found = next((each for each in dashed if _is_verb(each["tag"].split()[0])), None)
    return Stretch(*found.span(found.lastgroup or 0)) if found else None


def _is_verb(word: str) -> bool:
    """An item of a list may have dashes too, so the tag must open with a verb of saying."""
    stems = """dij dic afirm explic añad pregunt respond contest coment asegur señal cuent cont
        disse diz pergunt acrescent powiedzia mówi doda tłumacz wyjaśni podkreśl zaznacz stwierdz
        сказа говор заяв отмет отмеча добав рассказ поясн подчерк спрос ответ каже зазнач розпов
        mond kérdez"""
    return word.startswith(tuple(stems.split()))
