"""What every group of options has in common."""

from pydantic import BaseModel, ConfigDict


class Options(BaseModel):
    """A field's `description` is its help, and its `title` is what the help calls its value."""

    model_config = ConfigDict(extra="forbid", frozen=True)


class Settings(Options):
    """A part of a recipe. Each field is a key of `--set`."""

    model_config = ConfigDict(allow_inf_nan=False)
