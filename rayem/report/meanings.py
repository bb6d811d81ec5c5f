"""What each class of relation means, in a line: GUM's, the RST Discourse Treebank's and others."""

from rayem.core.relations import relation_class

MEANINGS = {
    "adversative": "contrasts with the other part, or concedes something against it",
    "antithesis": "states a view that the writer rejects in favour of the nucleus",
    "attribution": "says who said or thought it",
    "background": "gives what one must know to understand the nucleus",
    "causal": "gives a cause or a result",
    "cause": "gives a cause or a result",
    "circumstance": "gives the time or the situation",
    "comparison": "sets two things side by side",
    "concession": "admits something that seems to speak against the nucleus",
    "condition": "gives the condition under which the nucleus holds",
    "conjunction": "adds a part of equal weight",
    "context": "gives background, or the time and circumstances",
    "contingency": "gives the condition under which the nucleus holds",
    "contrast": "points out a difference",
    "disjunction": "offers an alternative",
    "elaboration": "adds detail",
    "enablement": "says what it is for, or how to make it possible",
    "evaluation": "gives an opinion of it",
    "evidence": "gives grounds for believing it",
    "explanation": "gives evidence, a justification or a motive",
    "interpretation": "says what it means in a wider view",
    "joint": "adds a part of equal weight, as in a list or a sequence",
    "justify": "says why the writer may say it",
    "list": "adds an item of equal weight",
    "manner": "says how, or by what means",
    "means": "says by what means",
    "mode": "says how, or by what means",
    "motivation": "gives the reader a reason to act",
    "organization": "guides the reader, as a heading or an announcement does",
    "preparation": "prepares the reader for what follows",
    "purpose": "says what it is for",
    "reason": "gives the reason for it",
    "restatement": "says it again in other words",
    "result": "gives its outcome",
    "same-unit": "continues a clause that was interrupted",
    "sequence": "tells what happened next",
    "solutionhood": "states the problem that the nucleus solves",
    "summary": "says it again in short",
    "temporal": "says what came before, after or at the same time",
    "textualorganization": "links parts such as a title, a byline and the body",
    "topic": "raises a question or a topic that the other part takes up",
}


def meaning(name: str) -> str:
    """The meaning of this relation's class; empty if the class is not a known one."""
    return MEANINGS.get(relation_class(name), "")
