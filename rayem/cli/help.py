"""What `--help` shows beyond each option's own text: an example, and plain names for values."""

from typing import Any

from typer.core import TyperCommand, TyperGroup, TyperOption

EXAMPLES = {
    "demo": "rayem demo --out demo",
    "prepare": "rayem prepare s3://BUCKET/news --out corpus --annotator spacy --dedupe",
    "train": "rayem train corpus --out run --set epochs=5",
    "parse": "rayem parse articles/ --out trees --format parquet",
    "evaluate": "rayem evaluate trees gold/",
    "convert": "rayem convert trees --format rs3 --out rs3-files",
    "extract": "rayem extract trees --quotes --format csv",
    "view": "rayem view trees --out page.html",
    "inspect": "rayem inspect articles/ --model run --top 5",
    "run": "rayem run jobs/smoke.yaml --set out=smoke",
    "submit": "rayem submit job.yaml --address http://127.0.0.1:8265",
    "status": "rayem status trees",
}
_VALUE_NAMES = {"<bool>": "", "<int>": "N", "<int range>": "N", "<float>": "NUMBER"}
_VALUE_NAMES |= {"<str>": "TEXT", "<list[str]>": "TEXT"}


class Command(TyperCommand):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        self.epilog = f"Example: {EXAMPLES[ctx.info_name]}"
        _name_values(self.get_params(ctx), ctx)
        super().format_help(ctx, formatter)


class Group(TyperGroup):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        _name_values(self.get_params(ctx), ctx)
        super().format_help(ctx, formatter)


def _name_values(parameters: list[Any], ctx: Any) -> None:
    """Typer would show each value's Python type, even for a flag that takes no value."""
    for parameter in parameters:
        if not isinstance(parameter, TyperOption):
            parameter.display_type_rich = lambda ctx: None  # an argument's name says what it is
        elif parameter.metavar is None:
            parameter.metavar = _VALUE_NAMES.get(parameter.display_type(ctx) or "")
