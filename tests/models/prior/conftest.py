import pytest

from rayem.core.document import Document, Edu
from rayem.core.table import to_batch, to_table


def _document(text):
    words, heads, relations, edu_tokens, sentences, paragraphs, ranks = ([] for _ in range(7))
    for paragraph in text.strip().split("\n\n"):
        paragraphs.append(len(edu_tokens))
        ranks.append(len(paragraph) - len(paragraph.lstrip("#")))
        for sentence in paragraph.lstrip("#").splitlines():
            sentences.append(len(edu_tokens))
            base = len(words)
            for edu in sentence.split("|"):
                edu_tokens.append(len(words))
                for token in edu.split():
                    word, head, relation = (*token.split("/"), "0", "")[:3]
                    words.append(word)
                    heads.append(base + int(head) - 1 if int(head) else -1)
                    relations.append(relation if "/" in token else "")
    blank = [""] * len(words)
    edus = [Edu("") for _ in edu_tokens]
    units = edus, edu_tokens, sentences, paragraphs, ranks
    return Document("d", "test", words, blank, blank, relations, heads, *units)


@pytest.fixture
def written():
    """A batch from texts with a sentence a line, | between EDUs, # before headings, and tokens
    as word or word/head/relation, heads counting from 1."""
    return lambda *texts: to_batch(to_table([_document(text) for text in texts]))
