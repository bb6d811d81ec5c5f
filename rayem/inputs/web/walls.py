"""Consent notices, offers to subscribe and checks for robots, in an article's place or beside it.

News may be about cookies or subscriptions too. A wall differs in that it speaks to its reader.
"""

import re
from typing import Any

_YOU = r"\b(?:you|your|please|vous|votre|vos|tus?|tuo|você|uw|du|вы|ihre?\w?|\w+en sie|jetzt)\b"
_WE = r"\b(?:we|our|wir|unser\w*|nous|nos|nuestr\w+|u[st][ai]\w{0,5}mos?|wij|onze|vi|używamy|мы)\b"
_STORAGE = r"cookie|çerez|traceurs|tracking|legitimate interest|personal data|personenbezogen"
_PURPOSE = (
    r"consent|consenso|einwillig|zustimm|toestemming|samtycke|zgod|соглас|accept|accord|privac"
    r"|datenschutz|personali[sz]|advertis|werbung|publici|pubblici|reklam|partner|partenaires"
    r"|site|sitio|сайт|device|brows|analy"
)
# For each kind of wall: its topic, how it speaks to its reader, and what else it always has.
_KINDS = {
    "consent": (
        f"{_STORAGE}|{_PURPOSE}",
        rf"{_YOU}|{_WE}|\b(?:this|diese|ce|este|questo) (?:web)?s[ie]t?",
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
_TELLING = "cookie çerez traceurs subscri abonn suscr abbona assin prenumer подпис"
_REPORTED = re.compile(
    r"""^["“„«‘]|\b(?:said|says|told|wrote|sagte?|teilte|déclaré|selon|dijo|según|detto|disse)\b"""
)
_BOX = re.compile(
    r"consent|cookie|gdpr|privacy|onetrust|didomi|usercentrics|cmp|sp_message|dialog"
    r"|(?:pay|reg|pur)-?wall|subscri|abo\b|abonn|offer|premium|piano|meter|barrier|gate",
    re.IGNORECASE,
)
SHORTEST, LONGEST = 40, 4000  # characters of a paragraph that counts, and of a wall


def wall_of(blocks: list[str], share: float = 0.6) -> str | None:
    """What kind of wall these paragraphs are, if that much of them is on one of its topics."""
    prose = [block.lower() for block in [b for b in blocks if len(b) > SHORTEST] or blocks]
    for kind, (topic, to_the_reader, needed) in _KINDS.items():
        on_topic = [b for b in prose if re.search(topic, b) and not _REPORTED.search(b)]
        if sum(map(len, on_topic)) > share * sum(map(len, prose)):
            spoken = [block for block in on_topic if re.search(to_the_reader, block)]
            if 2 * len(spoken) >= len(on_topic) and re.match(needed, " ".join(on_topic)):
                return kind
    return None


def may_be_in(blocks: list[str]) -> bool:
    text = "\n".join(blocks).lower()
    return len(text) < LONGEST / 4 or any(word in text for word in _TELLING.split())


def without_offer(blocks: list[str]) -> list[str]:
    """The article or its teaser, without an offer to subscribe at its end."""
    for start in range(max(len(blocks) - 8, 0), len(blocks)):
        offer = blocks[start:]
        if sum(map(len, offer)) < 1000 and wall_of(offer[:1]) == "subscription" == wall_of(offer):
            return blocks[:start]
    return blocks


def drop_notices(page: Any) -> list[str]:
    """Takes the notices and offers out of their boxes. An article may have a paywall's class."""
    found: list[str] = []
    for box in page.xpath("body//*[self::div or self::section or self::aside or self::dialog]"):
        marks = f"{box.tag} {box.get('class')} {box.get('id')} {box.get('role')}"
        marked = _BOX.search(marks) or box.find("button") is not None
        if marked and page in box.iterancestors():
            texts = [" ".join(p.text_content().split()) for p in box.findall(".//p") or [box]]
            kind = wall_of([text[:LONGEST] for text in texts[:12]], 0.4)
            has_teaser = kind == "subscription" and not wall_of(
                [t for t in texts if len(t) > SHORTEST][:1]
            )
            if kind and not has_teaser and not box.xpath(".//h1 | .//article"):
                found += texts
                box.drop_tree()
    return found
