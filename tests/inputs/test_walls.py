"""Pages that are no article, and articles with a notice or an offer beside them."""

import pytest

from rayem.core.errors import Skipped
from tests.inputs.files import STORY, articles

SECOND = "The council will pay for two more dredgers, which are to start work in the spring."
NOTICES = {
    "en": [
        "This website uses cookies to remember your choices and to count its visitors.",
        "With your agreement, we and selected partners also process personal data for advertising.",
        "Some of this rests on legitimate interest, to which you may object in the settings.",
        "The choice holds on this device for twelve months, and can be changed at any time.",
    ],
    "de": [
        "Wir und unsere Partner verwenden Cookies, um Werbung auszuspielen und zu messen.",
        "Ihre Einwilligung können Sie jederzeit in den Einstellungen zum Datenschutz widerrufen.",
    ],
    "fr": ["Avec votre accord, nos partenaires et nous utilisons des cookies sur cet appareil."],
    "es": ["Utilizamos cookies propias y de terceros para mostrar publicidad personalizada."],
}
OFFERS = {
    "en": [
        "Subscribe today to read the rest of this story and everything else that we publish.",
        "The first month costs one pound, and you can cancel at any time.",
    ],
    "de": ["Jetzt weiterlesen mit dem Digital-Abo: vier Wochen gratis, monatlich kündbar."],
    "fr": ["La suite de cet article est réservée aux abonnés.", "Déjà abonné ? Connectez-vous."],
}
ABOUT_WALLS = [
    "The regulator has fined a publisher for setting cookies without the consent of its readers.",
    '"We use cookies only as the law allows, and we value your privacy," the publisher said.',
    "Its partners received personal data, and readers could refuse cookies only by subscribing.",
    "A subscription costs nine pounds a month, and subscribers see no advertising at all.",
]


def paragraphs(texts):
    return "".join(f"<p>{text}</p>" for text in texts)


def article(body):
    return f"<article><h1>Harbour reopens</h1>{body}</article>"


def found_in(body):
    head = "<head><title>Harbour reopens</title></head>"
    [found] = articles(f"<html>{head}<body><nav><a href='/'>Home</a></nav>{body}</body>", "a.html")
    return found


@pytest.mark.parametrize("language", NOTICES)
@pytest.mark.parametrize(
    "box", ["<div id='didomi-host'>{}</div>", "<div>{}<button>OK</button></div>"]
)
def test_a_consent_notice_is_left_out_and_a_wall_is_skipped(language, box):
    notice, text = box.format(paragraphs(NOTICES[language] * 3)), paragraphs([STORY, SECOND])
    for place in ("<aside>{}</aside>", "<div class='has-cookie-banner'>{}</div>"):
        found = found_in(notice + place.format(article(text)))
        assert found.text == f"{STORY}\n\n{SECOND}"
        assert sum(found.left_out.values()) > 30
    alone = f"<main><h1>Welcome</h1>{paragraphs(NOTICES[language])}</main>"
    assert found_in(notice) == found_in(alone) == Skipped("consent wall")


@pytest.mark.parametrize("language", OFFERS)
@pytest.mark.parametrize("box", ["<div class='paywall'>{}</div>", "{}"])
def test_an_offer_after_the_teaser_is_left_out(language, box):
    offer = box.format(paragraphs(OFFERS[language]))
    assert found_in(article(paragraphs([SECOND]) + offer)).text == SECOND
    assert found_in(article(offer)) == Skipped("subscription wall")


def test_a_box_is_known_by_its_name_in_any_language():
    notice = paragraphs(["Käytämme evästeitä, jotta voimme näyttää sinulle sopivia mainoksia."] * 4)
    offer = "<p>Lue koko juttu ja kaikki muutkin hintaan 1,99 € viikossa.</p><a href='/t'>Tilaa</a>"
    body = article(f"{paragraphs([SECOND])}<div class='paywall'>{offer}</div>")
    assert found_in(f"<div id='onetrust-pc'>{notice}</div>{body}").text == SECOND
    wall = f"<div class='consent-page'><h1>Hetki</h1>{notice}<button>OK</button></div>"
    assert isinstance(found_in(wall), Skipped)


def test_a_check_for_robots_is_skipped():
    text = "Please enable JavaScript in your browser, so that we can see that you are not a robot."
    assert found_in(paragraphs([text])) == Skipped("robot wall")


@pytest.mark.parametrize(
    "text",
    [
        "We love these cookies, and you will too if you bake them with brown butter.",
        "We thank our partners for their consent to the new timetable on this site.",
        "If you subscribe to that view, you can log in to the council's page and say so.",
    ],
)
def test_prose_that_speaks_to_its_reader_is_no_wall(text):
    assert found_in(article(paragraphs([text]))).text == text


@pytest.mark.parametrize("mark", ["paywall", "tag-cookies", "story"])
@pytest.mark.parametrize("size", [1, 2, 4])
def test_news_about_cookies_and_subscriptions_is_an_article(mark, size):
    body = f"<div class='{mark}'>{paragraphs(ABOUT_WALLS[:size])}</div>"
    assert found_in(article(body)).text == "\n\n".join(ABOUT_WALLS[:size])
