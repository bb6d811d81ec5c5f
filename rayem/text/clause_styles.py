"""EDU boundaries in languages other than English.

Most RST treebanks of other languages cut more coarsely than the English ones: a relative clause,
reported speech or an aside in brackets stays in its unit. Each language follows its own treebanks.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from rayem.text import clauses, cues


@dataclass(frozen=True)
class Style:
    """Each list of words is one string. An underscore joins the two words of a phrase."""

    marks: str = "; ；"  # these end an EDU
    after_comma: str = ""  # these words open an EDU after a comma
    anywhere: str = ""  # these open one with no comma too
    fronted: str = ""  # a clause that opens the sentence with one of these ends at the next comma
    before_comma: str = ""  # a comma after one of these ends an EDU
    verb_endings: tuple[str, ...] = ()  # a word with one of these opens an EDU after a comma
    syntax: bool = True  # adverbial and coordinated clauses are EDUs, where a parser finds them
    fine: bool = False  # with syntax, it is cut as English is


STYLES = {
    "de": Style(
        marks="; :",
        after_comma="aber denn doch sondern und weil wenn obwohl während nachdem bevor um damit "
        "sodass so_dass falls indem ohne statt solange sobald da dann",
        fronted="wenn weil obwohl nachdem bevor falls solange sobald auch_wenn selbst_wenn",
    ),
    "nl": Style(
        marks=";",
        after_comma="maar want en dan omdat terwijl hoewel zodat doordat waardoor waarbij nadat "
        "als wanneer zodra tenzij",
        anywhere="omdat terwijl hoewel zodat doordat waardoor",
        fronted="omdat terwijl hoewel doordat nadat wanneer zodra indien",
    ),
    "es": Style(
        marks=";",
        after_comma="pero sino porque pues aunque mientras cuando luego lo_que lo_cual por_lo "
        "ya_que puesto_que dado_que debido_a sin_embargo de_modo de_manera así_que si y_se",
        anywhere="pero porque aunque ya_que puesto_que mientras_que",
        fronted="aunque cuando si mientras dado_que puesto_que",
        verb_endings=("ando", "iendo", "yendo", "ándose", "iéndose"),
    ),
    "pt": Style(
        marks="; : ( )",
        after_comma="que mas porém e pois porque quando onde enquanto embora após depois o_que "
        "cujo cuja segundo disse afirmou informou declarou acrescentou explicou",
        anywhere="mas porque quando enquanto embora",
        fronted="quando se embora enquanto após depois segundo apesar",
        verb_endings=("ando", "endo", "indo"),
        fine=True,
    ),
    "eu": Style(
        marks="; :",
        after_comma="eta baina baizik baldin hau_da",
        anywhere="baina",
        before_comma="da dira du dute ditu dituzte zen ziren zuen zuten ondoren aurretik bada "
        "arren denez duenez",
    ),
    "fr": Style(
        after_comma="mais car puis donc alors_que tandis_que parce puisque lorsque quand bien_que",
        anywhere="parce puisque lorsque tandis_que",
        fronted="si quand lorsque puisque bien_que",
    ),
    "it": Style(
        after_comma="ma però perché poiché mentre quando sebbene anche_se",
        anywhere="poiché sebbene",
        fronted="se quando mentre poiché sebbene",
    ),
    # Without a parser each character is a token, so each connective is listed both ways.
    "zh": Style(
        marks="；",
        after_comma="但 但是 可是 可_是 然而 然_而 不过 不_过 因此 因_此 所以 所_以 因为 因_为",
        syntax=False,
    ),
}
_SHORTEST = 3  # tokens in a unit


def style_of(language: str) -> Style:
    return STYLES.get(language, Style())


def by_words(words: list[str], style: Style) -> Iterator[int]:
    """The positions among a sentence's lower-cased words at which a clause seems to start."""
    marks, anywhere, fronted = map(cues.word_set, (style.marks, style.anywhere, style.fronted))
    after_comma, before_comma = map(cues.word_set, (style.after_comma, style.before_comma))

    def is_in(listed: frozenset[str], k: int) -> bool:
        return words[k] in listed or "_".join(words[k : k + 2]) in listed

    in_fronted, last = is_in(fronted, 0), 0
    for k in range(_SHORTEST, len(words) - _SHORTEST + 1):
        before, word = words[k - 1], words[k]
        if before in cues.COMMAS:
            verb = len(word) > 5 and word.endswith(style.verb_endings)
            cut = in_fronted or verb or is_in(after_comma, k) or words[k - 2] in before_comma
            in_fronted = False
        else:
            cut = is_in(anywhere, k) or (before in marks and not word[0].isdigit())
        if cut and (k - last >= _SHORTEST or before in marks):
            yield (last := k)


def by_syntax(s: clauses.Sentence) -> Iterator[int]:
    """Coordinated clauses, and adverbial clauses that a comma sets off."""
    for k, relation in enumerate(s.relations):
        head, first, end = s.heads[k], s.first[k], s.last[k] + 1
        if relation not in ("conj", "advcl") or head < 0 or not s.is_clause(k):
            continue
        if s.size(k) <= _SHORTEST or not s.is_clause(head):
            continue
        if relation == "conj":
            if s.heads[head] < 0 or s.has(k, clauses.SUBJECTS):
                yield first
        elif first == 0:
            yield from [end] * (s.words[end : end + 1] == [","])
        elif s.words[first - 1] in cues.COMMAS and k > head:
            yield first
