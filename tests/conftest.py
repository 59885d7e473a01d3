import pytest
from hypothesis import HealthCheck, settings

from tests.tools import KEY, mock

# Nothing may depend on the machine's speed, and every run tries the same examples.
_UNHURRIED = {"deadline": None, "database": None, "suppress_health_check": [HealthCheck.too_slow]}
settings.register_profile("explore", max_examples=2000, derandomize=False, **_UNHURRIED)
settings.register_profile("seeded", max_examples=60, derandomize=True, **_UNHURRIED)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def open_mock():
    with mock() as url:
        yield url


@pytest.fixture(scope="session")
def keyed_mock():
    with mock("--api-key", KEY) as url:
        yield url
