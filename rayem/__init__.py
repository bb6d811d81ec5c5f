"""Unsupervised discourse (RST) parsing at scale.

The names here are rayem's whole public interface. Every submodule is private, and may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rayem.api.jobs import parse, prepare, train
    from rayem.api.parser import Parser, load
    from rayem.api.tree import Tree, read_trees
    from rayem.core.errors import RayemError

__all__ = ["Parser", "RayemError", "Tree", "load", "parse", "prepare", "read_trees", "train"]

# Imported on first use, so that the command line starts quickly.
_MODULES = {
    "api.jobs": ("parse", "prepare", "train"),
    "api.parser": ("Parser", "load"),
    "api.tree": ("Tree", "read_trees"),
    "core.errors": ("RayemError",),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"rayem.{module}"), name)
    raise AttributeError(f"module 'rayem' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
