"""Consent notices, offers to subscribe and checks for robots, in an article's place or beside it.

News may be about cookies or subscriptions too. A wall differs in that it speaks to its reader.
"""

import re
from collections.abc import Iterable
from typing import Any

_YOU = r"\b(?:you|your|please|vous|votre|vos|tus?|tuo|você|uw|du|вы|ihre?\w?|\w+en sie|jetzt)\b"
_WE = r"\b(?:we|our|wir|unser\w*|nous|nos|nuestr\w+|u[st][ai]\w{0,5}mos?|wij|onze|vi|używamy|мы)\b"
_PRICE = r"[€£$]|\d[.,]\d\d\b|\d (?:kr|zł)\b"
_STORAGE = (
    r"cookie|çerez|traceurs|tracking|legitimate interest|personal data|personenbezogen"
    r"|eväste|\bkakor\b|\bsüti|ciastecz|informasjonskaps|クッキー|쿠키"
)
# "This site", "we use" and "you can", where a language has no pronoun that would show them.
_TO_READER = (
    r"käytämme|\bvoit\b|používáme|můžete|használunk|kullanıyoruz|folosim|використовуємо"
    r"|χρησιμοποιούμε|[当本]サイト|同意してください|本网站|我们使用|本網站|我們使用|당사는|귀하"
)
_PURPOSE = (
    r"consent|consenso|einwillig|zustimm|toestemming|samtycke|zgod|соглас|accept|accord|privac"
    r"|datenschutz|personali[sz]|advertis|werbung|publici|pubblici|reklam|partner|partenaires"
    r"|site|sitio|сайт|device|brows|analy"
    r"|samtykk|suostum|mainon|souhlas|hozzájárul|згод|同意|广告|廣告|広告|동의"
)
# For each kind of wall: its topic, how it speaks to its reader, and what else it always has.
_KINDS = {
    "consent": (
        f"{_STORAGE}|{_PURPOSE}",
        rf"{_YOU}|{_WE}|{_TO_READER}|\b(?:this|diese|ce|este|questo) (?:web)?s[ie]t?",
        f"(?s)(?=.*(?:{_STORAGE})).*(?:{_PURPOSE})",
    ),
    "subscription": (
        r"(?<!you )subscri|(?:unlimited|full) (?:digital )?access|free (?:article|preview|trial)"
        r"|^(?:please )?(?:sign|log) ?in\b|cancel (?:any|when|at any)|have an account"
        r"|to (?:continue|keep|carry on) reading|to read the (?:rest|full)|abonn|\babo\b"
        r"|weiterlesen|kündbar|suscr|abbona|assinante|assine\b|prenumer|подпис[кч]",
        rf"{_YOU}|^(?:subscribe|get|sign|log|become|already|cancel|to continue|suscríbete|assine)\b"
        r"|^abbonati|(?:for|to) subscribers\W*(?:only|$)|(?:aux|für|para|agli) (?:ab|suscr|assin)",
        "",
    ),
    "robot": (
        r"javascript|ad.?block|captcha|(?:are|re) (?:a )?(?:human|not a robot)|your browser",
        f"{_YOU}|^enable",
        "(?s).*(?:enable|disable|turn o|verify|checking|aktivier|activ)",
    ),
}
_TELLING = ("cookie", "çerez", "traceurs", "subscri", "abonn", "suscr", "abbona", "assin", "подпис")
_REPORTED = re.compile(
    r"""^["“„«‘]|\b(?:said|says|told|wrote|sagte?|teilte|déclaré|selon|dijo|según|detto|disse)\b"""
)
_BOX = re.compile(
    r"consent|cookie|gdpr|privacy|cmp|dialog|wall|subscri|abo\b|abonn|offer|premium|piano|meter|gate"
)
# These names tell what a box is in any language.
_CONSENT_BOX = re.compile(
    r" (?:consent|cookie[-_]?(?:consent|banner|notice|bar|wall|law)|onetrust|didomi|usercentrics"
    r"|cybotcookiebot|qc-cmp|sp_message)"
)
_OFFER_BOX = re.compile(r"(?:pay|reg)-?wall|subscri")
_BOXES = "body/descendant::*[self::div or self::section or self::aside or self::dialog]"
_AFTER_TEASER = "preceding::p[string-length() > 40][preceding::h1]"
_CALL_TO_ACTION = ".//button | .//a[not(ancestor::p or ancestor::li)]"
SHORTEST, OFFER, LONGEST = 40, 1000, 4000  # characters of a paragraph, an offer and a wall


def wall_of(blocks: list[str], share: float = 0.6, kinds: Iterable[str] = _KINDS) -> str | None:
    """What kind of wall these paragraphs are, if that much of them is on its topic."""
    prose = [block.lower() for block in [b for b in blocks if len(b) > SHORTEST] or blocks]
    least = share * sum(map(len, prose))
    for kind in kinds:
        topic, to_the_reader, needed = _KINDS[kind]
        if on_topic := _on_topic(prose, topic, least):
            spoken = [block for block in on_topic if re.search(to_the_reader, block)]
            if 2 * len(spoken) >= len(on_topic) and re.match(needed, " ".join(on_topic)):
                return kind
    return None


def _on_topic(prose: list[str], topic: str, least: float) -> list[str]:
    """The paragraphs on this topic, or none as soon as they cannot be longer than `least`."""
    found, possible = [], sum(map(len, prose))
    for block in prose:
        if re.search(topic, block) and not _REPORTED.search(block):
            found.append(block)
        elif (possible := possible - len(block)) <= least:
            return []
    return found


def may_be_in(blocks: list[str]) -> bool:
    telling = (b for b in blocks if any(map(b.lower().__contains__, _TELLING)))
    return sum(map(len, blocks)) < 1.5 * OFFER or any(wall_of([block]) for block in telling)


def without_offer(blocks: list[str]) -> list[str]:
    """The article or its teaser, without an offer to subscribe at its end."""
    for start in range(max(len(blocks) - 8, 0), len(blocks)):
        offer = blocks[start:]
        short = sum(map(len, offer)) < OFFER
        if short and all(wall_of(part, kinds=["subscription"]) for part in (offer[:1], offer)):
            return blocks[:start]
    return blocks


def drop_notices(page: Any) -> list[str]:
    """Removes the boxes that hold a notice or an offer, and returns their paragraphs."""
    found: list[str] = []
    for box in page.xpath(_BOXES):
        marks = f" {box.tag} {box.get('class')} {box.get('id')} {box.get('role')}".lower()
        marked = _BOX.search(marks) or _CONSENT_BOX.search(marks) or box.find("button") is not None
        if marked and page in box.iterancestors() and box.find(".//article") is None:
            texts = [" ".join(p.text_content().split()) for p in box.findall(".//p") or [box]]
            if _is_notice(box, marks, [text[:LONGEST] for text in texts[:12]]):
                found += texts
                box.drop_tree()
    return found


def _is_notice(box: Any, marks: str, texts: list[str]) -> bool:
    """The class of a paywall may be on the article itself, so the words in the box decide too."""
    if box.find(".//h1") is not None:
        return bool(_CONSENT_BOX.search(marks) and box.xpath(".//button | .//form"))
    if _CONSENT_BOX.search(marks) or wall_of(texts, 0.4, ["consent", "robot"]):
        return True
    whole = " ".join(texts).lower()
    priced = _OFFER_BOX.search(marks) and re.search(f"{_YOU}|{_PRICE}", whole)
    sells = priced and box.xpath(_CALL_TO_ACTION) and not _REPORTED.search(whole)
    opening = [text for text in texts if len(text) > SHORTEST][:1]
    offers = wall_of(texts, 0.4) or (sells and len(whole) < OFFER)
    return bool(offers and (wall_of(opening) or box.xpath(_AFTER_TEASER)))
