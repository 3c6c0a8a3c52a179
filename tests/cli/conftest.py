import pytest
from cli.desk import Desk


@pytest.fixture
def desk(coatcheck, tmp_path):
    desk = Desk(coatcheck, tmp_path)
    yield desk
    desk.close()
