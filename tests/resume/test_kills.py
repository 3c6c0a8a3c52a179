"""Each job is killed at every point, and resumed twice from each: with its journal, and without.

The points are each request to a model, each call of a tool, the inside of each effect, each card, and the moment
before each change to the state or the journal. With -s, each test prints how many there were.
"""

from itertools import count

import pytest
from resume.checks import Unbroken
from resume.jobs import JOBS


@pytest.mark.parametrize("cue", ["kill_at", "KILL_AT_CHANGE"], ids=["requests", "saves"])
@pytest.mark.parametrize("name", JOBS)
def test_a_kill_at_every_point(set_stage, name, cue):
    stage = set_stage(JOBS[name])
    unbroken = Unbroken(stage)
    for point in count(1):
        stage.start_over()
        broken = stage.run(**{cue: point})
        if not broken.killed:
            break
        print(f"killed at point {point}, after {len(stage.world.effects)} effects")
        wreck = stage.snapshot()
        assert not any(b"zqx-" in content or b"wording" in content for content in wreck[1].values())
        unbroken.check_exact_resume(broken)
        stage.restore(wreck)
        stage.journal.unlink(missing_ok=True)
        unbroken.check_safe_resume()
    assert point > 2 * len(stage.wanted) + 1
