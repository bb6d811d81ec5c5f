import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def require():
    """Skips a test whose server, program or model is missing. In CI that is a failure."""

    def check(found, what):
        if not found:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")
        return found

    return check


@pytest.fixture(scope="session")
def treebanks():
    """The folder that holds gum/, gcdt/ and pcc/. Their licences keep them out of the project."""
    folder = Path(os.environ.get("RAYEM_TREEBANKS", ROOT.parent / "shared" / "data"))
    if not (folder / "gum").is_dir():
        pytest.skip("no treebanks: set RAYEM_TREEBANKS")
    return folder
