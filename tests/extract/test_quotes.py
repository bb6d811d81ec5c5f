import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import rayem
from tests.extract.written_trees import tree_and_text


def quotes(tree, text):
    rows = tree.quotes_table().to_pylist()
    for row in rows:
        assert " ".join(text[a:b] for a, b in row["parts"]) == row["quote"]
        assert (row["quote_start"], row["quote_end"]) == (row["parts"][0][0], row["parts"][-1][1])
        for name in ("attribution", "sentence"):
            assert text[row[f"{name}_start"] : row[f"{name}_end"]] == row[name]
        assert row["attribution"] in row["sentence"]
    return [(row["attribution"], row["quote"], row["direct"]) for row in rows]


def found(brackets, language="en"):
    return quotes(*tree_and_text(brackets, language))


@pytest.mark.parametrize("language", ["en", "cy"])
@pytest.mark.parametrize(
    "brackets",
    [
        "(NN:same (NS:said [Ferries,] [the pilot mused,]) [could sail by May.])",
        "(NN:same [Ferries,] (SN:said [the pilot mused,] [could sail by May.]))",
    ],
)
def test_the_parts_around_a_tag_are_joined(brackets, language):
    assert found(brackets, language) == [("the pilot mused,", "Ferries, could sail by May.", False)]


def test_a_tag_gives_back_the_first_words_of_its_clause():
    assert found("(SN:said [Ferries, she added,] [could sail by May.])") == [
        ("she added,", "Ferries, could sail by May.", False)
    ]


@pytest.mark.parametrize("again", ["“", ""])
def test_a_quotation_goes_on_over_sentences_and_paragraphs(again):
    brackets = f"""(NNNNN:and (NS:said [“It will hold,”] [Ann Roe told reporters.])
        [“We tested it.] [I think it is sound.] [¶{again}Gates come next.”] [¶Work began.])"""
    said = f"“It will hold,” “We tested it. I think it is sound.\n\n{again}Gates come next.”"
    assert found(brackets) == [("Ann Roe told reporters.", said, True)]


def test_a_new_paragraph_after_a_closing_mark_is_not_given_to_the_last_speaker():
    brackets = (
        "(NN:and (SN:said [Roe asked:] [“Will the old wall hold?”]) [¶“It will hold for years.”])"
    )
    assert found(brackets) == [("Roe asked:", "“Will the old wall hold?”", True)]


def test_a_mark_that_is_never_closed_takes_no_other_paragraph():
    brackets = """(NNN:and (SN:said [Roe said:] ["The wall will hold for years.]) [¶Work began.]
        (NS:said [¶"It is too low,"] [Lund said.]))"""
    assert [quote for _, quote, _ in found(brackets)] == [
        '"The wall will hold for years.',
        '"It is too low,"',
    ]


@pytest.mark.parametrize(
    "tag",
    ["Imagine", "They went to see", "I think", "It is said", "The mayor did not say", "We know"],
)
def test_what_nobody_states_is_left_out(tag):
    assert found(f"(SN:said [{tag}] [that the wall is safe.])") == []


def test_a_name_in_marks_is_no_quotation():
    assert (
        found("(NN:and [“The Mill on the Old River” opens in May.] [The pupils' choir sings.])")
        == []
    )


def marked(language, text):
    """The rows of a text whose tree has no attribution, and the {tag} and <quote> that it marks."""
    edus = [f"[{re.sub('[{}<>]', '', edu)}]" for edu in [*text.split("|"), "¶1999."]]
    rows = found(f"({'N' * len(edus)}:and {' '.join(edus)})", language)
    return rows, re.findall("{(.*)}", text)[0], re.findall("<(.*?)>", text.replace("|", " "))


@pytest.mark.parametrize(
    "language, text",
    [
        ("en", "{Roe told the Valley Post} <the wall was safe.>"),
        ("en", "<The wall is safe,> {according to the council.}"),
        ("en", "{Ms. Roe, the mayor, said} <Danish divers had seen it.>"),
        ("en", "<The wall is safe,> {according to the report.}"),
        ("en", "{Think tank Civic said} <the proposed wall was low.>"),
        ("en", "<“I still use the old ferry,”> {says a pupil at the pier.}"),
        ("en", "{The union accused} <the city of delay.>"),
        ("en", "<'The pupils' wall isn't safe,'> {Roe said.}"),
        ("de", "{Laut Polizei} <starben zwei Kühe.>"),
        ("de", "<Die Mauer hält> {nach Angaben der Stadt} <noch Jahre.>"),
        ("de", "{Dem Bericht zufolge} <hält die Mauer.>"),
        ("de", "<Die Mauer sei sicher,> {so Anna Roth.}"),
        ("de", "{Wie die Stadt mitteilte,} <hält die Mauer.>"),
        ("de", "<Die Mauer hält.>|{Das teilte die Stadt am Montag mit.}"),
        ("de", "{Roth, die Chefin, sagte,} <die Mauer sei sicher.|Sie werde halten.>|Es regnet."),
        ("de", "{Roth, die Chefin, sagte am Montag,} <die Mauer sei sicher.>"),
        ("de", "<Die Mauer sei sicher,> {sagte Roth,} <und werde halten.>"),
        ("de", "<Die Mauer sei sicher,> {sagte Anna Roth, die Chefin des Bauamts.}"),
        ("de", "{Die Stadt hat am Montag mitgeteilt,} <dass die Mauer hält.>"),
    ],
)
def test_the_wording_finds_what_the_tree_has_missed(language, text):
    rows, tag, parts = marked(language, text)
    assert [row[:2] for row in rows] == [(tag, " ".join(parts))]


def test_a_relative_clause_keeps_its_speaker():
    brackets = "(NS:more [It pleased the pupils,] (SN:said [who said] [that they swim there.]))"
    assert found(brackets) == [("It pleased the pupils, who said", "that they swim there.", False)]


def test_a_second_speaker_ends_what_the_first_said():
    assert found("(NN:and [Roe said it was safe, but divers said it leaked.] [¶1999.])") == [
        ("Roe said", "it was safe,", False),
        ("but divers said", "it leaked.", False),
    ]


def test_a_second_verb_has_the_first_ones_speaker():
    rows, tag, parts = marked("en", "{Roe said} <the wall was safe,> adding <that it was low.>")
    assert [row[:2] for row in rows] == [(tag, part) for part in parts]


@pytest.mark.parametrize(
    "language, sentence",
    [
        ("ar", '{قالت ليلى} <"الجسر آمن وسيفتح يوم الجمعة">.'),
        ("ca", "<«L'obra acabarà abans de l'estiu»>, {va dir l'alcalde.}"),
        ("cs", "<„Most je bezpečný,“> {řekla starostka.}"),
        ("da", "<»Broen er sikker«>, {sagde borgmesteren.}"),
        ("de", "<»Die Brücke ist ›sicher‹«>, {rief die Wirtin.}"),
        ("el", "<«Η γέφυρα είναι ασφαλής»>, {είπε η δήμαρχος.}"),
        ("es", "<“El puente es seguro”>, {dijo la alcaldesa.}"),
        ("fa", "{شهردار گفت:} <«پل امن است.»>"),
        ("fi", "<”Silta on turvallinen”>, {pormestari sanoi.}"),
        ("fi", "<»Silta on turvallinen»>, {pormestari sanoi.}"),
        ("fr", "<« L’ouvrage est sûr »>, {a dit la maire.}"),
        ("he", '<"הגשר של צה"ל בטוח לגמרי">, {אמר המנכ"ל.}'),
        ("hi", '{मेयर ने कहा,} <"पुल पूरी तरह सुरक्षित है।">'),
        ("hu", "<„A híd biztonságos”> – {mondta a polgármester.}"),
        ("id", '<"Jembatan itu aman,"> {kata wali kota.}'),
        ("it", "<«Il ponte è sicuro»>, {ha detto l'assessore.}"),
        ("ja", "<「橋は『安全』です」>{と市長は述べた。}"),
        ("ko", "{시장은} <“그 다리는 이제 아주 안전합니다”>라고 말했다."),
        ("nl", "<‘De brug is ’s nachts veilig’>, {zei de burgemeester.}"),
        ("no", "<«Broen er trygg»>, {sa ordføreren.}"),
        ("pl", "<„Most jest bezpieczny”> — {powiedziała burmistrz.}"),
        ("pt", "<“A ponte é segura”>, {disse a prefeita.}"),
        ("ro", "<„Podul este sigur”>, {a spus primarul.}"),
        ("ru", "<«Мост «Южный» безопасен»>, — {сказала мэр.}"),
        ("ru", "<«Мост безопасен,> — {сказала мэр.} — <Мы его проверили».>"),
        ("sr", "<„Мост је безбедан“>, {рекла је градоначелница.}"),
        ("sv", "<”Bron är säker”>, {sa borgmästaren.}"),
        ("tr", '{Başkan} <"İzmir\'in köprüsü artık çok güvenli,"> dedi.'),
        ("uk", "<«Об'єкт безпечний»>, — {сказала мер.}"),
        ("vi", "{Thị trưởng nói:} <“Cây cầu an toàn.”>"),
        ("zh", "{市长说：}<“大桥是安全的。”>"),
        ("zh", "<「大橋是安全的，」>{市長說。}"),
    ],
)
def test_the_quotation_marks_of_each_language(language, sentence):
    [(attribution, quote, direct)], tag, parts = marked(language, sentence)
    assert (attribution, quote.rstrip("."), direct) == (tag, " ".join(parts).rstrip("."), True)


def test_a_dash_opens_a_paragraph_of_speech():
    brackets = "(NNN:and (NS:said [– Bron håller,] [säger Lund.]) [Den är ny.] [¶Det regnar.])"
    assert found(brackets, "sv") == [("säger Lund.", "Bron håller, Den är ny.", True)]


def test_from_text_with_a_title_and_odd_spacing():
    text = (
        'The wall is old.\r\n\r\n"It will\nhold,"  Ann Roe told the council.\t"We tested it twice."'
    )
    tree = rayem.load(title_column="title")({"title": "Wall holds", "text": text})
    assert quotes(tree, text) == [
        ("Ann Roe told the council.", '"It will\nhold," "We tested it twice."', True)
    ]
    assert len(tree.quotes_table(contains="ANN roe")) == 1
    assert len(tree.quotes_table(contains="old.")) == len(tree.quotes_table(min_confidence=1)) == 0


WORDS = [
    "Roe",
    "said",
    "sagte",
    "that",
    "sei",
    "laut",
    ",",
    ".",
    ":",
    "—",
    '"',
    "“",
    "”",
    "'",
    "«",
    "x",
]


@given(
    st.lists(st.lists(st.sampled_from(WORDS), min_size=1, max_size=7), min_size=4, max_size=4),
    st.lists(
        st.sampled_from(["NS:said", "SN:said", "NN:same", "NS:cause"]), min_size=3, max_size=3
    ),
    st.sampled_from(["en", "de", "ru"]),
    st.sampled_from([" ", ""]),
)
def test_any_row_is_cut_from_its_text(edus, nodes, language, gap):
    a, b, c, d = (f"[{gap.join(words)}]" for words in edus)
    tree, text = tree_and_text(f"({nodes[0]} ({nodes[1]} {a} {b}) ({nodes[2]} {c} {d}))", language)
    assert all(attribution and quote for attribution, quote, _ in quotes(tree, text))
    assert all(row["cause"] and row["effect"] for row in tree.causes_table().to_pylist())
