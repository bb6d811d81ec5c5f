from itertools import pairwise

import pytest

from rayem.text.rules import Rules
from rayem.text.sentences import sentence_starts


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("She can't, and it's John’s.", "She ca n't , and it 's John ’s ."),
        ("Dr. O'Neil paid $1,200.50 in the U.S.", "Dr. O'Neil paid $ 1,200.50 in the U.S."),
        ("A well-known (AT&T) deal--really...", "A well - known ( AT&T ) deal -- really ..."),
        ("See https://a.example/b?c=1.", "See https://a.example/b?c=1 ."),
        ("cafe\u0301 👩\u200d👧🇩🇪 हिन्दी", "cafe\u0301 👩\u200d👧 🇩🇪 हिन्दी"),
        ("下雨了2天。テストです", "下 雨 了 2 天 。 テスト です"),
    ],
)
def test_tokens(text, tokens):
    (found,) = Rules("en").tokenize([text])
    assert found.words == tokens.split()
    assert all(map(text.startswith, found.words, found.starts))


@pytest.mark.parametrize(
    "sentences",
    [
        ["Mr. Lee left the U.S. in May. ", "He came back."],
        ['"It rose. ', 'We won." ', '"Why?" he asked.'],
        ["The U.S. Would act on Japan-U.S. Trade in the U.S. ", "It said so."],
        ["**Gate № 5 is shut.** ", "We won! 😀"],
        ["2. Results came in. ", "“Good,” she said."],
        ["下雨了。", "“我们走吧。”", "他走了。"],
        ["下雨了。"] * 3000,
    ],
)
def test_sentences(sentences):
    text = "".join(sentences)
    starts = [0, *sentence_starts(text, "en" if text.isascii() else "zh"), len(text)]
    assert [text[a:b] for a, b in pairwise(starts)] == sentences


def test_unusual_blanks_are_spaces():
    assert sentence_starts("Plan A\xa0. It works.\u3000So\u202fdoes B.", "en")[-1] == 19
