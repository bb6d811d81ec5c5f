"""Language codes."""

import re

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


def base_language(code: str) -> str:
    """The language without its region or script: pt for pt-BR."""
    return re.split("[-_]", code.strip().lower())[0]


def check_language(code: str) -> None:
    if base_language(code) not in _CODES.split():
        raise UsageError(f"--lang {code} is unknown. Give an ISO 639-1 code, such as en, de or zh.")
