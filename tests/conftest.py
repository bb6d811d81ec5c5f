import os
import shutil
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# Ray's workers would give way to the test that runs beside theirs, and miss their deadlines.
os.environ["RAY_worker_niceness"] = "0"  # noqa: SIM112

ROOT = Path(__file__).parent.parent
# A test is slow if it uses one of these fixtures, or names one as a parameter.
SLOW_FIXTURES = {"store", "bucket", "ec2", "executor", "browser", "treebanks"}
SLOW_FIXTURES |= {"stanza_model", "with_stanza", "spacy_model", "with_spacy"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        # Under xdist a file's tests share a process, and only one cluster runs at a time.
        group = "cluster" if item.path.parent.name == "cluster" else item.path.stem
        item.add_marker(pytest.mark.xdist_group(f"{item.path.parent.name}.{group}"))
        parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
        if SLOW_FIXTURES & {*item.fixturenames, *(p for p in parameters if isinstance(p, str))}:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session", autouse=True)
def _no_waiting_for_the_disk():
    """Tests write tens of thousands of small files, and cut no power. Commands still wait."""
    with patch("os.fsync", lambda file: None):
        yield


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


@pytest.fixture(scope="session")
def store(require):
    """An S3 server with the bucket `archive`, which this process's environment points to."""
    from tests.servers import bucket_of_its_own

    if os.environ.get("CI"):
        require(shutil.which("minio"), "MinIO")
    with bucket_of_its_own() as server:
        yield server


@pytest.fixture
def bucket(store):
    """A folder of the test's own in that bucket."""
    return f"s3://archive/{os.urandom(6).hex()}"
