import os

import pytest
from hooks.agents import AGENTS
from hooks.desk import Desk

# `./dev test-hooks` names all four.
REAL_CLIENTS = os.environ.get("COATCHECK_HOOK_CLIENTS", "gemini").split()


@pytest.fixture(scope="session")
def program(coatcheck):
    """The native program, or else the npm package's command."""
    return os.environ.get("COATCHECK_HOOK_PROGRAM", str(coatcheck))


@pytest.fixture
def desk(program, tmp_path):
    return Desk(program, tmp_path)


@pytest.fixture(params=REAL_CLIENTS)
def agent(request, program, tmp_path):
    """A real client, with `coatcheck` on its PATH and no hook yet."""
    agent = AGENTS[request.param](tmp_path)
    (agent.home / "bin/coatcheck").symlink_to(program)
    return agent
