"""spaCy's tokens, tags and syntax."""

from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from rayem.core.errors import RayemError
from rayem.core.text import first_line
from rayem.core.tokens import Tokens
from rayem.text.annotator import OTHERS, Words, capped
from rayem.text.sentences import sentences

NO_CUPY = "spaCy runs on the CPU of a GPU worker. To use the GPU, install CuPy on its machine."
_UNUSED = ["ner", "lemmatizer", "trainable_lemmatizer", "senter", "entity_ruler", "textcat"]
_PASSAGE = 200  # tokens: whole sentences are parsed together up to this many
_BATCH = {False: 4_000, True: 60_000}  # tokens, on a CPU and on a GPU


def default_model(lang: str) -> str:
    lang = lang.partition("-")[0]
    return f"{lang}_core_web_sm" if lang in ("en", "zh") else f"{lang}_core_news_sm"


def check(model: str) -> None:
    """Looks for spaCy and the model without importing either."""
    if find_spec("spacy") is None:
        raise RayemError(
            f"spaCy is not installed. Run pip install 'rayem[spacy]', or use {OTHERS['spacy']}."
        )
    if not (Path(model) / "config.cfg").is_file() and not (
        model.isidentifier() and find_spec(model)
    ):
        raise RayemError(
            f"spaCy's model {model} is neither installed nor a model's folder. Get one with "
            f"python -m spacy download, name it with --annotator-model, or use {OTHERS['spacy']}."
        )


class Spacy:
    def __init__(self, model: str, gpu: bool) -> None:
        check(model)
        import spacy

        self.on_gpu = gpu and spacy.prefer_gpu()
        self._batch = _BATCH[self.on_gpu]
        try:
            self._nlp = spacy.load(model, exclude=_UNUSED)
        except (OSError, ValueError, ImportError, AttributeError) as error:
            cause = first_line(error)
            raise RayemError(f"spaCy cannot load {model}: {cause} Use {OTHERS['spacy']}.") from None

    def tokenize(self, paragraphs: Sequence[str]) -> list[Words]:
        found = []
        for text in paragraphs:
            tokens = [token for token in self._nlp.tokenizer(text) if not token.is_space]
            starts = [token.idx for token in tokens]
            opening = sentences(text, starts, self._nlp.lang)
            found.append(Words([token.text for token in tokens], starts, opening))
        return found

    def tag(self, documents: Sequence[Tokens]) -> list[Tokens]:
        tagged = [tokens.without_syntax() for tokens in documents]
        passages = [(tokens, spans) for tokens in tagged for spans in _passages(tokens)]
        for part in capped([spans[-1][1] - spans[0][0] for _, spans in passages], self._batch):
            docs = [self._doc(*passage) for passage in passages[part]]
            parsed = self._nlp.pipe(docs, batch_size=len(docs))
            for (tokens, spans), doc in zip(passages[part], parsed, strict=True):
                copy_syntax(doc, tokens, spans[0][0])
        return tagged

    def _doc(self, tokens: Tokens, spans: list[tuple[int, int]]) -> Any:
        from spacy.tokens import Doc

        first, end = spans[0][0], spans[-1][1]
        following = tokens.starts[first + 1 : end]
        spaces = [tokens.text[start - 1].isspace() for start in following] + [False]
        opens = [k == start for start, stop in spans for k in range(start, stop)]
        return Doc(self._nlp.vocab, tokens.words[first:end], spaces, sent_starts=opens)


def copy_syntax(doc: Sequence[Any], tokens: Tokens, first: int) -> None:
    """Write these spaCy tokens' analysis into `tokens`, from `first` on."""
    position = {token.i: k for k, token in enumerate(doc, first)}
    for k, token in enumerate(doc, first):
        tokens.upos[k] = token.pos_
        tokens.tags[k] = token.tag_ or token.pos_
        tokens.relations[k] = token.dep_
        head = position.get(token.head.i, k)
        tokens.heads[k] = -1 if head == k else head


def _passages(tokens: Tokens) -> Iterator[list[tuple[int, int]]]:
    """Runs of sentences inside a paragraph. spaCy's cost for each `Doc` is not small."""
    run: list[tuple[int, int]] = []
    for start, end in tokens.sentence_spans():
        if run and (start in tokens.paragraphs or end - run[0][0] > _PASSAGE):
            yield run
            run = []
        run.append((start, end))
    yield run
