"""All that a user may set. The flags, the API's keywords and the keys of job files come from it."""

from rayem.options.reading import InputOptions
from rayem.options.running import ClusterOptions, OutputOptions, ParseOptions, TrainOptions, bounds

__all__ = [
    "ClusterOptions",
    "InputOptions",
    "OutputOptions",
    "ParseOptions",
    "TrainOptions",
    "bounds",
]
