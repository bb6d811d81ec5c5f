"""Feeds with the flaws that sites really have, read by rayem and by feedparser.

python -m benchmarks.feeds
"""

import io
import re
from collections import Counter
from html import unescape

import feedparser

from rayem.inputs.markup import fragment_text
from tests.inputs.files import read, rss
from tests.inputs.test_feeds import FLAWED, NEXT

PREFIXES = {
    "content": "http://purl.org/rss/1.0/modules/content/",
    "media": "http://search.yahoo.com/mrss/",
    "yandex": "http://news.yandex.ru",
}


def by_feedparser(feed):
    """Each item's longest text, as rayem would choose it."""
    try:
        entries = feedparser.parse(io.BytesIO(feed.encode()), sanitize_html=False).entries
    except ValueError:
        return []
    fields = (
        [e.get("summary", ""), e.get("yandex_full-text", "")]
        + [content.value for content in e.get("content", [])]
        for e in entries
    )
    return [max((fragment_text(text, Counter()) for text in each), key=len) for each in fields]


def words(texts):
    return [re.sub(r"[\0-\x1f]", " ", unescape(text)).split() for text in texts]


def main():
    declared = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in PREFIXES.items())
    readers = {"rayem": lambda feed: [item.text for item in read(feed, "a.rss")]}
    for name, texts_of in (readers | {"feedparser": by_feedparser}).items():
        wrong = 0
        for fields, text in FLAWED:
            found = texts_of(rss([fields, NEXT]).replace("<rss", f"<rss {declared}"))
            if words(found) != words([text, "Next."]):
                wrong += 1
                print(f"{name} gives {found} for {fields}")
        print(f"{name}: {wrong} of {len(FLAWED)} items are wrong")


if __name__ == "__main__":
    main()
