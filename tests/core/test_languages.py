"""A language is told from little text, and may be named in any usual way."""

from unicodedata import normalize

import pytest

from rayem.core.detection import detect
from rayem.core.languages import annotator_language, base_language
from rayem.core.where import parse_condition, passes

ENGLISH = (
    "The harbour board said that the ferry would stay in port, and that it had warned the crew. "
)
GERMAN = "Die Fähre bleibt im Hafen, weil der Sturm noch bis zum Abend andauern soll. "


@pytest.mark.parametrize(
    "language, text",
    [
        ("ru", "Паром остался в порту из-за шторма."),
        ("uk", "Пором залишився в порту через шторм."),
        ("es", "El ferri se queda en puerto por el temporal."),
        ("fr", "Le ferry reste à quai."),
        ("de", "DIE FÄHRE BLEIBT WEGEN DES STURMS IM HAFEN"),
        ("vi", normalize("NFD", "Chiếc phà phải ở lại cảng vì cơn bão.")),
        ("sr", "Predsednik je posle sastanka rekao da će trajekt ostati u luci dve nedelje."),
        ("sr", "Tрajeкт je збoг oлуje oстao у луци, сaoпштилa je дaнaс упрaвa."),
        ("el", "Tο πλoίo έμεινε στo λιμάνι λόγω τoυ καιρoύ."),
        ("hr", "Predsjednik je nakon sastanka rekao da će trajekt ostati u luci dva tjedna."),
        ("zh", "Blue Heron Ferry Lines推出Sea Pass Family Plus，下月开始销售。"),
        ("ja", "Blue Heron Ferry LinesはSea Pass Family Plusを発売した。"),
        ("ru", "Blue Heron Ferry Lines выпустила абонемент Sea Pass Family Plus для пассажиров."),
        ("en", "The ferry, called 海燕 by its crew, stayed in port."),
        ("en", "Ferry stays in port as storm nears"),
        ("en", GERMAN + ENGLISH * 30),
        ("de", ENGLISH * 3 + GERMAN * 30),
        ("de", f"{GERMAN} https://example.org/the-ferry-stays-in-the-port-because-of-the-storm-and-the-rain"),
        (None, "No."),
        (None, "12 34 56"),
        (None, "\0\ud800"),
    ],
    ids=lambda value: ascii(value)[:20],
)  # fmt: skip
def test_detect(language, text):
    assert detect(text) == language


@pytest.mark.parametrize("text", ["Да", "好", "ναι", "ᏣᎳᎩ", "ሰላም", "OK, Иван, спасибо", "كلا"])
def test_another_script_is_never_taken_for_english(text):
    assert detect(text) not in (None, "en")


@pytest.mark.parametrize(
    "code, spellings",
    [
        ("en", "EN english English eng en-GB en_US"),
        ("no", "no nb nb-NO norwegian"),
        ("zh", "zh-TW zh-Hant cmn chinese"),
        ("he", "he iw"),
        ("tl", "tl fil"),
        ("de", "deu ger Deutsch"),
    ],
)
def test_any_spelling_names_the_language(code, spellings):
    for spelling in spellings.split():
        assert base_language(spelling) == code
        assert passes({"language": code}, [parse_condition(f"language={spelling}")])
        assert passes({"language": spelling}, [parse_condition(f"language={code}")])
        assert not passes({"language": code}, [parse_condition(f"language!={spelling}")])
        assert not passes({"language": "fr"}, [parse_condition(f"language={spelling}")])


def test_a_rows_own_region_is_told_apart():
    assert not passes({"language": "zh-CN"}, [parse_condition("language=zh-TW")])


def test_annotators_get_their_own_codes():
    spellings = ["english", "zh-TW", "zh-CN", "no", "pt-BR", "kmr", "my_own_model"]
    codes = ["en", "zh-hant", "zh", "nb", "pt", "kmr", "my_own_model"]
    assert list(map(annotator_language, spellings)) == codes
