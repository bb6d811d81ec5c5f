from functools import cache

import pytest

from tests.cases import Case


@pytest.fixture(scope="session")
def cases(store):
    """The job of each name, whose undisturbed result is worked out once."""
    return cache(lambda name: Case(name, f"s3://archive/faults-{name}"))
