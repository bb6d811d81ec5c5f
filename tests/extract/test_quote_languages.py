"""Quotations as other languages print them, where the tree has not found their tags."""

import pytest

from tests.extract.test_quotes import found


@pytest.mark.parametrize(
    "language, text, tag, quote",
    [
        ("fr", "Selon la police, le pont a cédé.", "Selon la police,", "le pont a cédé."),
        ("fr", "« Le mur, explique Roy, va tenir. »", "explique Roy,", "« Le mur, va tenir. »"),
        ("es", "«El muro», dijo Ruiz, «no caerá».", "dijo Ruiz,", "«El muro» «no caerá»"),
        ("es", "—No me voy —dijo Ruiz—. Es mío.", "dijo Ruiz—.", "No me voy Es mío."),
        ("it", "«Il muro – ha detto Rossi – regge».", "ha detto Rossi", "«Il muro regge»"),
        ("pl", "– Mur stoi – mówi Nowak. – To cud.", "mówi Nowak.", "Mur stoi To cud."),
        ("sv", "– Muren håller, säger Berg.", "säger Berg.", "Muren håller,"),
        ("nl", "'De muur houdt het', zegt Smit.", "zegt Smit.", "'De muur houdt het'"),
        ("tr", 'Kaya, "Bu duvar bence çok sağlam" dedi.', "Kaya,", '"Bu duvar bence çok sağlam"'),
        (
            "es",
            "La fábrica cerrará en mayo, informó Gil.",
            "informó Gil.",
            "La fábrica cerrará en mayo,",
        ),
        ("en", "The car, according to Roe, hit ice.", "according to Roe,", "The car, hit ice."),
        ("en", "According to Roe, the car hit ice.", "According to Roe,", "the car hit ice."),
        ("de", "Die Ernte fiel, so Roth, karg aus.", "so Roth,", "Die Ernte fiel, karg aus."),
    ],
)
def test_a_quotation_is_whole(language, text, tag, quote):
    assert [row[:2] for row in found(f"(NN:and [{text}] [¶Fin.])", language)] == [(tag, quote)]


@pytest.mark.parametrize(
    "language, tag",
    [("fr", "Je pense"), ("es", "Y creo"), ("ru", "Я думаю,"), ("it", "Immaginate")],
)
def test_the_writer_is_no_source(language, tag):
    assert found(f"(SN:said [{tag}] [que tout va bien.])", language) == []


@pytest.mark.parametrize(
    "language, text",
    [("pl", "– Mleko – dwa litry."), ("it", "Secondo posto per Rossi, terzo per Neri.")],
)
def test_what_only_looks_like_a_tag_is_none(language, text):
    assert found(f"(NN:and [{text}] [¶Fin.])", language) == []
