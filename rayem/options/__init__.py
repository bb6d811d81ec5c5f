"""All that a user may set. The flags, the API's keywords and the keys of job files come from it."""

from rayem.options.reading import InputOptions as InputOptions
from rayem.options.running import ClusterOptions as ClusterOptions
from rayem.options.running import LanguageModelOptions as LanguageModelOptions
from rayem.options.running import OutputOptions as OutputOptions
from rayem.options.running import ParseOptions as ParseOptions
from rayem.options.running import TrainOptions as TrainOptions
from rayem.options.trees import EvaluateOptions as EvaluateOptions
from rayem.options.trees import ExtractOptions as ExtractOptions
