"""From a record as it was read to an article in a known language, unless --where drops it."""

from rayem.core.document import Record
from rayem.core.errors import BadDocumentError, Rejection, Skipped
from rayem.core.where import passes
from rayem.inputs.columns import LANGUAGE
from rayem.inputs.web.article import extract
from rayem.options import InputOptions
from rayem.text.language import language_of
from rayem.text.preparer import Article


def article_of(record: Record, options: InputOptions) -> Article | Rejection | Skipped | None:
    """A page is extracted here and not by its reader, so that all the workers share that work."""
    extracted = extract(record, options)
    if not isinstance(extracted, tuple):
        return extracted
    record, of_page = extracted
    language = language_of(record, options)
    conditions = [each for each in options.conditions if each.column in record.pending]
    try:
        wanted = passes(of_page | {LANGUAGE: language}, conditions)
    except BadDocumentError as error:
        return Rejection(record.id, record.source, str(error))
    return Article(record, language) if wanted else None
