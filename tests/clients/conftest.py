import socket

import pytest
from clients.project import Project


@pytest.fixture
def project(coatcheck, tmp_path):
    project = Project(coatcheck, tmp_path)
    yield project
    project.close()


@pytest.fixture
def dead_url():
    """A port that the test holds and does not listen on."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"
