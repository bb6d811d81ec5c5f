"""' || ' parts the sentences."""

import pytest

from rayem.core.document import Record
from rayem.options import InputOptions
from rayem.text.preparer import Preparer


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
        ("ja", "費用は２．４倍になった。 || 工事は続く。"),
    ],
)
def test_sentences(lang, marked):
    text = marked.replace(" || ", " ")
    [doc] = Preparer(InputOptions(annotator="rules", lang=lang))([Record("a", "a", text)])
    starts = [doc.edus[k].start for k in doc.sentences]
    found = [text[a:b].strip() for a, b in zip(starts, [*starts[1:], None], strict=True)]
    assert found == marked.split(" || ")
