"""What only saves time changes no result."""

import random
import re

import pytest
import regex

from rayem.core import memo
from rayem.text import clean, rules, sentences
from rayem.text.layout import Paragraph

WORDS = (
    "It The rose n't 's U.S. Mr. a 1 200 www l·l été e\u0301 Мир שלום مدينة घर 한국 下雨 です ー"
)
MARKS = ".,:;!?'’‘\"“”„«»%$£€/&–—-،，、。（）《》「」·()[]•*_#`>\u064b\u0902\u200c"
PIECES = [*WORDS.split() * 3, *MARKS, *" " * 60]


def texts(count, pieces=PIECES):
    rng = random.Random(0)
    return ["".join(rng.choices(pieces, k=rng.randint(1, 14))) for _ in range(count)]


def test_the_tokens_of_each_run_are_those_of_the_whole_text():
    plain = regex.compile(rules._TOKEN.pattern.replace(rules._COMMON, ""), rules._TOKEN.flags)
    every = texts(2000, [*PIECES, "\n", "\xa0"])
    for text, found in zip(every, rules.Rules("en").tokenize(every), strict=True):
        matches = plain.finditer(text, len(text) - len(text.lstrip()))
        expected = [(match.start(), match[0].rstrip()) for match in matches]
        assert list(zip(found.starts, found.words, strict=True)) == expected


@pytest.mark.parametrize("language", ["en", "de", "el", "hy", "ar", "hi", "ja", "zh"])
def test_sentencex_would_cut_no_paragraph_that_it_is_spared(language, monkeypatch):
    spared = list(filter(sentences._ONE_SENTENCE.fullmatch, texts(1000)))
    monkeypatch.setattr(sentences, "_ONE_SENTENCE", re.compile("(?!)"))
    assert len(spared) > 300
    assert [text for text in spared if sentences.sentence_starts(text, language)] == []


@pytest.mark.parametrize("markdown", [False, True])
def test_a_paragraph_that_passes_for_clean_is_clean(markdown, monkeypatch):
    def cleaned(text):
        return clean.CleanText(text, [Paragraph(0, len(text))], markdown=markdown).text

    every = texts(3000, [*PIECES, "&amp;", "](a)", "```", *"\n\t\xa0\xad\u200b\u3000\0~+="])
    quick = list(map(cleaned, every))
    monkeypatch.setitem(clean._SUSPECT, markdown, re.compile(""))
    assert quick == list(map(cleaned, every))


def test_a_memo_holds_few_words_and_no_long_one(monkeypatch):
    monkeypatch.setattr(memo, "MOST", 3)
    upper, words = memo.Memo(str.upper), [*"abacde", "f" * 100]
    assert list(upper.of_each(words)) == list(map(str.upper, words))
    assert upper == {"d": "D", "e": "E"}
