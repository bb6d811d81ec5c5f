"""Each language's abbreviations and function words, which tell whether a full stop ends a sentence.

sentencex has lists of its own. These add the lists of the Moses toolkit and of stopwords-iso, and
the titles and the like that a name or a number always follows.
"""

from functools import cache
from typing import NamedTuple

from rayem.text.cues import word_set

_ANY_LANGUAGE = "mr mrs ms dr prof"
_LEADING = {
    "ca": "sr sra srs dra av pàg núm mn st sta",
    "cs": "ing mgr bc judr mudr phdr rndr doc sv tzv např mj tj ul nám gen plk por kpt "
    "čl č odst cca",
    "da": "hr fr frk kl ca nr bl.a f.eks pga mht iflg jf ifm inkl ekskl sct skt adm fhv tlf stk",
    "de": "abb abs art az bd ca geb gest inkl kap max min mind nr rd tab tel ziff bzw vgl sog st "
    "z.b u.a d.h dipl ing hr fr hl evtl ggf zzgl",
    "el": "κ κα δρ αγ αρ π.χ",
    "es": "sr sra sres srta dra dña avda lic ing gral excmo excma núm art pág sto sta st mons",
    "fi": "esim mm ns ks klo nro hra rva toht st",
    "fr": "mm mme mmes mlle mgr me pr st ste av bd cf env art",
    "hr": "sv tzv npr tj br čl ul mr doc ing dipl gđa",
    "hu": "ifj id özv kb pl ún ill szt st",
    "id": "ir drs dra hj kh jl no pk moh muh st ny tn kab kec",
    "it": "dott avv ing sig on sen mons gen art geom rag arch prof.ssa dott.ssa",
    "nl": "dhr mevr mw drs ir ing ds mgr st bijv bv o.a ca nr art blz",
    "no": "kl ca nr bl.a f.eks pga mht iflg jf jfr ifm inkl ekskl st adm dir tlf kap evt dvs hhv",
    "pl": "ul al pl os św ks bp abp inż mgr hab red gen płk ppłk mjr kpt por sierż asp podkom mł "
    "nadkom st im ds tzw tj np m.in ok godz nr art ust woj pow gm ws ang tel",
    "pt": "sr sra srs dra eng av art pág sto sta st exmo exma gen dep sen",
    "ro": "dl dna dra str nr art alin bd sf gen ing av jud st",
    "ru": "им ул пер просп пл проф акад св тов ген оз пос дер ст напр т.е т.н",
    "sr": "др проф мр св тзв нпр тј бр чл ул гђа дипл инж sv tzv npr tj br čl ul gđa dipl inž",
    "sv": "kl ca nr bl.a t.ex s.k d.v.s dvs p.g.a pga inkl exkl resp st fr.o.m t.o.m tf",
    "tr": "doç yrd av op uzm öğr gör arş sn hz müh alb org korg tuğg gen mah cad sok no bkz örn st",
    "uk": "ім вул пров просп пл проф акад св ген смт оз ст напр т.зв",
    "vi": "tp ts ths gs pgs bs ks st",
}  # fmt: skip
_RELATIVES = {"nn": "no", "bs": "hr", "sk": "cs"}
_GERMAN_NOUNS = "tag tage tagen jahr jahre jahren teil mal zeit ende mensch menschen recht uhr"


class Lists(NamedTuple):
    """All in lower case, and without their last full stop."""

    leading: frozenset[str]  # abbreviations that never end a sentence
    others: frozenset[str]  # abbreviations that may
    function_words: frozenset[str]  # With a capital, they show that a sentence starts.


@cache
def lists_of(language: str) -> Lists:
    from sacremoses.corpus import NonbreakingPrefixes
    from stopwordsiso import stopwords

    leading = _LEADING.get(language) or _LEADING.get(_RELATIVES.get(language, ""), "")
    moses = NonbreakingPrefixes()
    lines = moses.words(language) if language in moses.available_langs else ()
    others = frozenset(line.lower() for line in lines if len(line) > 1 and " " not in line)
    nouns = word_set(_GERMAN_NOUNS if language == "de" else "")
    function_words = frozenset(stopwords(language)) - nouns
    return Lists(word_set(f"{_ANY_LANGUAGE} {leading}"), others, function_words)
