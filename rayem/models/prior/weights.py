"""The prior's weights.

This is the output of benchmarks/tune_prior.py, which fits them to the gold trees of GUM train and
GCDT train.
"""

# The exponents (left, right) of splits.py: inside sentences, then between them.
SLOPES = ((0.9, 0.1), (0.8, 0.2))

# Log odds of a split inside a sentence: with UD, with another scheme, with no syntax.
CLAUSES = {
    "comma": (0.5, 0.9, 1.3),
    "semicolon": (1.0, 2.0, 2.7),
    "colon": (1.0, 0.9, 1.5),
    "stop": (1.5, 2.3, 2.9),
    "dash": (0.0, 0.4, 0.9),
    "bracket closes": (0.4, 0.9, 0.9),
    "bracket opens": (-0.7, -1.3, -1.1),
    "citation opens": (0.7, 2.1, 2.2),
    "in brackets": (-2.3, -3.9, -4.1),
    "in quotes": (-1.6, -3.0, -3.1),
    "next adds": (0.0, 0.0, 0.4),
    "next contrasts or concludes": (0.5, 0.6, 1.0),
    "next gives a reason": (0.6, 0.8, 1.1),
    "next is relative": (-0.2, -0.1, -0.4),
    "next opens with a verb": (0.1, 0.5, 1.1),
    "next sets a condition": (-0.2, 0.0, 0.4),
    "next reports": (0.0, 0.2, 0.4),
    "previous sets a condition": (-0.1, -0.4, -0.5),
    "previous reports": (-0.3, 0.2, 0.3),
    "arcs crossing": (-1.4, -0.6, 0.0),
    "arc depth": (-1.0, -0.3, 0.0),
    "arc length": (0.3, 0.1, 0.0),
    "no arc": (0.6, 0.6, 0.0),
    "attribute": (-0.6, -0.7, 0.0),
    "dependent on the left": (-0.2, -0.2, 0.0),
    "complement on the left": (-0.9, 0.1, 0.0),
}

# Log odds of a split between sentences.
SENTENCES = {
    "cohesion, adjacent": -0.8,
    "cohesion, near": -2.1,
    "cohesion, far": -1.1,
    "second sentence": 0.8,
    "in quotes": -1.3,
    "next length": 0.2,
    "next has no end mark": 0.4,
    "next looks like a heading": 2.2,
    "next ends in a colon": 1.2,
    "next opens with a number": 1.1,
    "next opens a bracket": -0.4,
    "next refers back": -0.4,
    "next contrasts or explains": -0.2,
    "next replies": -0.4,
    "next shifts": 0.3,
    "previous has no end mark": 1.0,
    "previous looks like a heading": 0.7,
    "previous ends in a colon": -0.4,
    "previous ends a quote": 0.5,
    "paragraph": 0.8,
    "paragraph opens with a question": 0.7,
    "paragraph opens with a quote": -0.7,
    "next paragraph's length": 0.3,
    "previous paragraph's sentences": 0.3,
}

# Log odds of SN and of NN against NS, inside a sentence.
PARSED_NUCLEARITY = {
    "always": (0.1, 1.0),
    "left length": (-0.6, -0.7),
    "right length": (0.3, -0.2),
    "comma": (0.4, 0.2),
    "colon": (1.4, -1.3),
    "bracket closes": (-0.1, 1.6),
    "bracket opens": (-3.7, -2.2),
    "next adds": (0.2, 1.1),
    "next contrasts or concludes": (1.4, -0.1),
    "next is relative": (-1.2, -0.8),
    "next opens with a verb": (-0.7, 0.8),
    "next sets a condition": (-0.8, 0.2),
    "next reports": (-0.6, -0.7),
    "previous reports": (1.8, 0.0),
    "left sets a condition": (0.9, 0.1),
    "left has several EDUs": (0.3, 0.9),
    "right has several EDUs": (-0.2, 0.8),
    "other before": (1.5, 0.9),
    "other after": (-1.4, -1.1),
    "attribute before": (3.7, 0.1),
    "attribute after": (-3.3, -3.1),
    "adverbial before": (2.7, 0.1),
    "adverbial after": (-1.9, -2.4),
    "complement before": (-0.3, -1.1),
    "complement after": (2.0, -0.4),
    "conjunct before": (0.4, 1.2),
    "conjunct after": (0.0, 0.6),
    "aside before": (1.3, 0.3),
    "aside after": (-0.4, -0.6),
    "argument before": (0.4, 1.1),
    "argument after": (1.1, 0.7),
}

# The same without syntax.
BARE_NUCLEARITY = {
    "always": (0.9, 0.9),
    "left length": (-1.1, -1.1),
    "right length": (0.2, -0.3),
    "comma": (0.8, 0.8),
    "colon": (1.1, -1.0),
    "bracket closes": (0.2, 1.7),
    "bracket opens": (-3.6, -1.8),
    "next adds": (0.4, 2.6),
    "next contrasts or concludes": (0.9, 0.3),
    "next is relative": (-2.8, -2.0),
    "next opens with a verb": (-0.1, 1.9),
    "next sets a condition": (-1.7, -0.5),
    "next reports": (-0.5, -0.7),
    "previous reports": (2.8, 0.1),
    "left sets a condition": (1.5, 0.3),
    "left has several EDUs": (0.7, 1.6),
    "right has several EDUs": (0.1, 1.3),
}

# The same between sentences.
SENTENCE_NUCLEARITY = {
    "always": (-1.3, -1.3),
    "left length": (-0.3, -0.1),
    "right length": (0.4, 0.3),
    "paragraph": (0.3, 0.7),
    "previous is a heading": (1.6, -0.9),
    "previous has no end mark": (1.6, 0.3),
    "previous ends in a colon": (0.2, -1.2),
    "previous asks": (1.4, -0.2),
    "next opens with a number": (0.7, 1.9),
    "next adds or shifts": (0.3, 0.2),
    "next contrasts or concludes": (0.6, 0.2),
    "next refers back": (-0.4, -0.2),
    "both open alike": (-0.2, 0.8),
    "left opens the document": (0.3, -0.7),
}
