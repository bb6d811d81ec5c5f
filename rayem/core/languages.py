"""Language codes, and telling a text's language."""

import re

import pycld2
import regex

from rayem.core.errors import UsageError

# ISO 639-1, and then the languages of Stanza that have no two-letter code.
_CODES = """
aa ab ae af ak am an ar as av ay az ba be bg bi bm bn bo br bs ca ce ch co cr cs cu cv cy da de dv
dz ee el en eo es et eu fa ff fi fj fo fr fy ga gd gl gn gu gv ha he hi ho hr ht hu hy hz ia id ie
ig ii ik io is it iu ja jv ka kg ki kj kk kl km kn ko kr ks ku kv kw ky la lb lg li ln lo lt lu lv
mg mh mi mk ml mn mr ms mt my na nb nd ne ng nl nn no nr nv ny oc oj om or os pa pi pl ps pt qu rm
rn ro ru rw sa sc sd se sg si sk sl sm sn so sq sr ss st su sv sw ta te tg th ti tk tl tn to tr ts
tt tw ty ug uk ur uz ve vi vo wa wo xh yi yo za zh zu
ang bor bxr ckb cop egy frm fro got grc hbo hsb hyw kmr kpv lij lzh myv naq nds olo orv ota pcm pro
qaf qpm qtd say sdh sme swl wuu xcl yrl zza
"""
ENGLISH = "en"  # A text that is too short to tell is treated as this.
SAMPLE = 2000  # characters that decide a text's language
_PIECES = 8  # They are spread over the text, since it may quote another language at length.
_SHORTEST, _LONG = 40, 200  # bytes of letters and spaces
_NO_LETTERS = regex.compile(r"\p{C}+")  # CLD2 refuses controls and noncharacters
# CLD2 has retired codes and joke languages, and takes some English for Scots.
_RENAMED = {"iw": "he", "jw": "jv", "sco": ENGLISH, **dict.fromkeys(("un", "xx", "zzp", "tlh"))}


def detect(text: str) -> str | None:
    """The code of the text's main language, or None if it is too short to tell."""
    starts = range(0, len(text), max(len(text) // _PIECES, SAMPLE // _PIECES))
    sample = "".join(text[k : k + SAMPLE // _PIECES] for k in starts).replace("\n", " ")
    sample = sample if sample.isprintable() else _NO_LETTERS.sub(" ", sample)
    reliable, size, [(_, code, *_), *_] = pycld2.detect(sample, isPlainText=True)
    if size < _LONG and not (reliable and (size >= _SHORTEST or not sample.isascii())):
        return None
    return _RENAMED.get(code := base_language(code), code)


def base_language(code: str) -> str:
    """The language without its region or script: pt for pt-BR."""
    return re.split("[-_]", code.strip().lower())[0]


def check_language(code: str) -> None:
    if base_language(code) not in _CODES.split():
        raise UsageError(f"--lang {code} is unknown. Give an ISO 639-1 code, such as en, de or zh.")
