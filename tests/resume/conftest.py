import pytest
from resume.stage import Stage

pytest.register_assert_rewrite("resume.checks")


@pytest.fixture
def set_stage(build, tmp_path):
    stages = []

    def make(job):
        folder = tmp_path / str(len(stages))
        folder.mkdir()
        stages.append(Stage(build, folder, job))
        return stages[-1]

    yield make
    for stage in stages:
        stage.shutdown()
        stage.server_close()
