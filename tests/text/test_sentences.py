"""' || ' parts the sentences."""

import pytest

from rayem.core.document import Record
from rayem.options import InputOptions
from rayem.text.preparer import Preparer
from rayem.text.rules import Rules


@pytest.mark.parametrize(
    "lang, marked",
    [
        ("en", "The shop opened in May. || Sales have doubled. || It may. || Who knows?"),
        ("en", "They drove to 's Hertogenbosch. || It rained. || He called it 'bad' luck."),
        ("en", "It closed in the '90s. || Nobody came. || The owners' son left."),
        ("en", "“Is it safe?” Ann Roe asked. || “Yes!” || Roe said that she agreed."),
        ("en", "The divers had cleared the whole of the\n\n\fchannel by noon. || Boats left."),
        ("fr", "Il pleut. || « Nous restons », dit Mme Roux. || M. Petit part. || C'est tout."),
        ("es", "Las FF. AA. llegaron ayer. || La Dra. Ruiz habló. || Luego se fueron."),
        ("ru", "Театр им. Чехова стоит на ул. Мира. || Его открыли в мае."),
        ("ar", "قال د. سامي إن الميناء مفتوح. || وصلت السفن أمس."),
        ("hi", "डॉ. राव ने 5 लाख रु. दिए। || काम शुरू हुआ।"),
        ("th", "ท่าเรือเปิดวันที่ 3 มี.ค. พ.ศ. 2567 ตามกำหนด"),
        (
            "en",
            "It held (we checked in June.) || Work goes on. || (Roe left in May.) || Poe stayed.",
        ),
        ("en", "He asked that Ms. Roe stay. || She met Roe (D-Fla.) Monday."),
        ("de", "Der 2. SV Elm feiert sein 75. Bestehen. || Er ist 40. || Das kostet 3 Mio. Euro."),
        ("no", "Ferja går 4. juni kl. 8 fra kaia. || Hun vet det. || Været er godt."),
        ("cs", "Trajekt vyplul 4. 6. 2024 ráno. || Řekl to Ing. Novák. || 18 lidí čekalo."),
        ("hu", "A komp 2024. június 4-én indult. || A 3. napon megállt."),
        ("sr", "Трајект креће 4. јуна. || То је рекао г. Петровић."),
        ("tr", "Feribot 3. Liman'a yanaştı. || Doç. Dr. Ali Er konuştu."),
        ("pl", "Prom z al. Róż wiezie ok. 3 tys. osób, m.in. Jana. || Tak mówi inż. Kot."),
        ("fi", "Lautta lähti aamulla. || 30-vuotias kapteeni oli sijalla 3. || Virtanen voitti."),
        ("it", "Il traghetto è della NATO. || Rossi parte."),
        ("nl", "Hij sprak van ‘een ramp’ en ging. || De foto’s bleven. || Het was laat."),
        ("he", "ג‘ון הגיע לארה״ב. || ג'ין שילמה 5 ש\"ח. || הם נסעו."),
        ("ko", "그는 ‘바다’를 보았다. || 배가 떠났다. || “좋다.”라고 그가 말했다."),
        ("zh", "渡轮停航。 || 30名乘客滞留。"),
        ("ja", "費用は２．４倍になった。 || 工事は続く。"),
    ],
)
def test_sentences(lang, marked):
    text = marked.replace(" || ", "" if lang == "zh" else " ")
    [doc] = Preparer(InputOptions(annotator="rules", lang=lang))([Record("a", "a", text)])
    starts = [doc.edus[k].start for k in doc.sentences]
    found = [text[a:b].strip() for a, b in zip(starts, [*starts[1:], None], strict=True)]
    assert found == marked.split(" || ")


@pytest.mark.parametrize(
    "words", ["צה״ל ג‘ורג׳", "col·legi", "۱۲٫۵ می\u200cخواهم", "हिन्दी ज़्यादा", "сім’я İzmir'de"]
)
def test_a_word_with_a_mark_inside_is_one_token(words):
    [found] = Rules("und").tokenize([words])
    assert found.words == words.split()
