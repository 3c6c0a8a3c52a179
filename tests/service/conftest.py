import os
from contextlib import ExitStack

import pytest
import servers
from coatcheck.sql import Store
from desk import KEY, Desk

# Nothing here may reach a server or a tracing service that the developer's shell names.
for name in list(os.environ):
    if name.startswith(("TEMPORAL_", "PG", "OTEL_")):
        del os.environ[name]
os.environ["no_proxy"] = "127.0.0.1"


def pytest_addoption(parser):
    parser.addoption("--conversations", type=int, default=200, help="how many run while workers fail")
    parser.addoption("--parked", type=int, default=500, help="how many turns are parked at once")


@pytest.fixture(scope="session")
def new_database():
    with servers.postgres() as new_database:
        yield new_database


@pytest.fixture(scope="session")
def temporal(tmp_path_factory):
    with servers.temporal(tmp_path_factory.mktemp("temporal")) as address:
        yield address


@pytest.fixture(params=["sqlite", "postgres"])
def place(request, tmp_path):
    return tmp_path / "store.db" if request.param == "sqlite" else request.getfixturevalue("new_database")()


@pytest.fixture
def open_store(place):
    """Each call opens the same database anew, as another process would."""
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(Store(place, **{"key": KEY} | options))


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path / "effects")
