"""Which annotator a model wants for raw text."""

import logging

from rayem.models.registry import Model
from rayem.options import InputOptions
from rayem.storage.corpus import Provenance

log = logging.getLogger(__name__)


def options_for(model: Model | None, options: InputOptions) -> InputOptions:
    """The options, with an annotator filled in if the user has named none.

    A model that reads syntax wants the annotator that it was trained on. The others need only
    rules, and so do the models that each language gets by default.
    """
    own = {} if model is None else model.provenance
    changes = {"lang": options.lang or own.get("lang")}
    if model is None or model.cuts_edus:
        if options.annotator is None and options.annotator_model is None:
            changes["annotator"] = "rules"
    elif own.get("annotator") != "conllu" and options.annotator in (None, own.get("annotator")):
        changes["annotator"] = own.get("annotator")
        changes["annotator_model"] = options.annotator_model or own.get("annotator_model")
    return options.model_copy(update=changes)


def warn_if_foreign(model: Model | None, given: Provenance) -> None:
    """A model reads tags and dependency labels as its own annotator wrote them."""
    if model is None or model.stored is None or model.cuts_edus or not given:
        return
    own = model.provenance
    annotators = {own.get("annotator"), given.get("annotator")} - {"conllu"}
    if len(annotators) > 1 or own.get("scheme") != given.get("scheme"):
        told = "{annotator} (syntax: {scheme})".format_map
        log.warning("The model was trained on %s, but is given %s.", told(own), told(given))
