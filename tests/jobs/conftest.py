import pytest

from tests.archives import JOBS


@pytest.fixture(params=JOBS)
def job(request):
    """A test that takes it holds `extract` to the promises of `parse`."""
    return JOBS[request.param]
