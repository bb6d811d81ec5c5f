import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent
# A test is slow if it uses one of these fixtures, or names one as a parameter.
SLOW_FIXTURES = {"store", "bucket", "ec2", "executor", "browser", "treebanks"}
SLOW_FIXTURES |= {"stanza_model", "with_stanza", "spacy_model", "with_spacy"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
        if SLOW_FIXTURES & {*item.fixturenames, *(p for p in parameters if isinstance(p, str))}:
            item.add_marker(pytest.mark.slow)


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
def store(tmp_path_factory, require):
    """An S3 server with the bucket `archive`, which this process's environment points to."""
    import boto3

    from tests.servers import Store

    server = Store(tmp_path_factory.mktemp("store"))
    if os.environ.get("CI"):
        require(server.minio, "MinIO")
    server.start()
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            patch.delenv(name)
        for name, value in server.env.items():
            patch.setenv(name, value)
        boto3.client("s3").create_bucket(Bucket="archive")
        yield server
    server.stop()


@pytest.fixture
def bucket(store):
    """A folder of the test's own in that bucket."""
    return f"s3://archive/{os.urandom(6).hex()}"
