"""What the first words of a tag tell, in languages for which there is no whole `Wording`."""

import re
from typing import NamedTuple

from rayem.extract.quotes.wording import one_of


class Openings(NamedTuple):
    no_source: re.Pattern[str]  # the writer's own "I think", or "imagine"
    beside: re.Pattern[str]  # a tag that is the source of all the rest of its sentence


def _openings(no_source: str, according: str, said: str = "(?!)") -> Openings:
    """`according` may open any clause. `said` opens a sentence's last one, before its speaker."""
    aside = rf"(?:^|(?<=, )){one_of(according)} [^,;:]{{2,80}}(?:,|\.$)"
    last = rf"(?<=[^,]{{25}}, ){one_of(said)}(?: (?!(?:que?|che|dat)\b)[^\s,:«“\"]+){{1,8}}\.$"
    return Openings(
        re.compile(rf"\W*(?:\w{{1,4}},? )??{one_of(no_source)}\b", re.IGNORECASE),
        re.compile(f"{aside}|{last}", re.IGNORECASE),
    )


OPENINGS = {
    "es": _openings(
        "yo creo creemos pienso supongo sé sabemos imagin[ae]n? imagín[ae]\\w+ supongamos para_ver",
        "según(?!_(?:el_caso|sea|convenga)) de_acuerdo_con",
        "dij(?:o|eron) (?:inform|afirm|asegur|agreg|declar|indic)(?:ó|aron) añadió",
    ),
    "fr": _openings(
        "je j['’]\\w+ nous on_(?:sait|dit|pense) imagin(?:ez|ons) supposons pour_(?:voir|savoir)",
        "selon(?!_(?:que|l[ae]quel|lesquel|les_cas|moi|nous)) d['’]après(?!_(?:moi|nous))",
        "(?:a|ont)(?:-t)?(?:-\\w+)?_(?:déclar|indiqu|affirm|ajout|précis)é",
    ),
    "it": _openings(
        "io penso credo pensiamo crediamo sappiamo immagin(?:a|ate|iamo) supponiamo per_vedere",
        "secondo(?=_(?:il?|l[aeo]|gli|quanto|una?|fonti|(?-i:[A-Z]\\w+))\\b|_l['’]) stando_a\\w*",
        "ha(?:nno)?_(?:detto|dichiarato|affermato|aggiunto|riferito)",
    ),
    "pt": _openings(
        "eu acho penso creio acredito achamos sabemos imagin[ae]m? suponhamos para_ver",
        "segundo(?=_(?:[oa]s?|uma?|el[ea]|dados|fontes|(?-i:[A-Z]\\w+))\\b) de_acordo_com",
        "disse(?:ram)? (?:afirm|inform|acrescent|declar)(?:ou|aram)",
    ),
    "ru": _openings(
        "я мы думаю считаю полагаю представь(?:те)? допустим предположим",
        "по_(?:словам|данным|мнению|информации) как_(?:сообща[ею]т|сообщил[аи]?|пишет|передает)",
    ),
    "uk": _openings("я ми думаю вважаю уяв(?:и|іть) припустімо", "за_(?:словами|даними) на_думку"),
    "nl": _openings("ik we wij stel om_te", "aldus", "zegt zei meldt meldde"),
    "pl": _openings("myślę uważam sądzę wiemy wyobraź\\w* załóżmy", "jak_(?:podaje|informuje)"),
    "sv": _openings("jag vi tänk anta", "(?<=,_)enligt(?!_vilk)"),
}
