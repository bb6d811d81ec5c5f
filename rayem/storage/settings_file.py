"""Recipes and job files, which are YAML."""

from typing import Any

import yaml

from rayem.core.errors import UsageError
from rayem.storage.location import locate


class _Loader(yaml.BaseLoader):
    """Every value stays text until its setting's type reads it.

    YAML 1.1 would turn `workers: 2:59` into 179 and `lang: no` into false.
    """

    def construct_scalar(self, node: Any) -> Any:
        return None if node.style is None and node.value in ("", "~", "null") else node.value

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        keys = [key.value for key, _ in node.value]
        for (key, _), first in zip(node.value, map(keys.index, keys), strict=True):
            if key is not node.value[first][0]:
                problem = f"'{key.value}' is given twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
        return super().construct_mapping(node, deep)


def read_settings(where: str) -> dict[str, Any]:
    try:
        settings = yaml.load(locate(where).read(), _Loader)
    except (FileNotFoundError, IsADirectoryError):
        raise UsageError(f"{where}: there is no such file.") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise UsageError(f"{where}:{line}: {error.problem}.") from None
    except yaml.YAMLError:
        raise UsageError(f"{where} is not UTF-8 text. Save it as UTF-8.") from None
    if not isinstance(settings, dict):
        raise UsageError(f"{where}: expected lines of `key: value`.")
    return settings
