"""What every black-box test shares: where the programs are, and a state folder of its own."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
collect_ignore = ["service"]  # ./dev test-service runs these, with packages and servers of their own.


@pytest.fixture(scope="session")
def build():
    """The build folder under test."""
    return (ROOT / os.environ.get("COATCHECK_BUILD", "build")).resolve()


@pytest.fixture(scope="session")
def coatcheck(build):
    """The path of the command-line program."""
    return build / "bin" / "coatcheck"


@pytest.fixture(autouse=True)
def state_home(tmp_path_factory, monkeypatch):
    """XDG_STATE_HOME, so that no test touches the user's key or pins."""
    folder = tmp_path_factory.mktemp("state-home")
    monkeypatch.setenv("XDG_STATE_HOME", str(folder))
    return folder
