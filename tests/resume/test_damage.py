"""A full disk, a journal that is cut or is another's, a yes that is given twice, and what saving costs."""

import json
import random
from itertools import count

import pytest
from clients.project import PATIENCE_S
from resume.checks import Unbroken
from resume.jobs import JOBS, Job
from resume.stage import is_doubt

REPLIES = JOBS["three replies on one card"]


@pytest.mark.parametrize("name", ["three replies on one card", "restock and list the orders"])
def test_a_disk_that_fills_up_in_the_middle_of_any_write(set_stage, name):
    stage = set_stage(JOBS[name])
    unbroken = Unbroken(stage)
    for write in count(1):
        stage.start_over()
        broken = stage.run(FULL_AT_WRITE=write)
        if "No space left" not in broken.result["text"]:
            break
        print(f"full at write {write}, after {len(stage.world.effects)} effects")
        assert broken.result["status"] == "BLOCKED" or not +stage.owed()
        unbroken.check_exact_resume(broken)
    assert write > 3 * len(stage.wanted)


def test_a_journal_that_is_cut_short(set_stage):
    stage = set_stage(JOBS["two equal bills"])
    unbroken = Unbroken(stage)
    broken = stage.run(kill_at=6)
    assert (len(broken.cards), len(stage.world.effects)) == (2, 1)
    wreck, whole = stage.snapshot(), stage.journal.read_bytes()
    line_ends = [at for at, byte in enumerate(whole) if byte == ord("\n")]
    for size in sorted(
        {0, *line_ends, *(at + 1 for at in line_ends[:-1]), *random.Random(1).sample(range(len(whole)), 8)}
    ):
        print(f"cut at byte {size}")
        stage.restore(wreck)
        stage.journal.write_bytes(whole[:size])
        assert is_doubt(unbroken.check_safe_resume().cards[0])


def test_a_torn_last_record_is_no_error(set_stage):
    stage = set_stage(REPLIES)
    unbroken = Unbroken(stage)
    parked = stage.run("--park")
    stage.journal.write_bytes(stage.journal.read_bytes() + stage.journal.read_bytes()[:30])
    assert [card["id"] for card in unbroken.check_exact_resume(parked).cards] == [parked.result["card"]["id"]]


def test_the_journal_of_another_conversation_gives_no_yes(set_stage):
    stage = set_stage(REPLIES)
    assert stage.run(kill_at=8).killed
    assert len(stage.world.effects) == 1
    with_a_yes = stage.journal.read_bytes()

    stage.start_over()
    stage.run("--park")
    stage.journal.write_bytes(with_a_yes)
    assert stage.visit("resume", "--park").result["status"] == "WAITING"
    assert stage.world.effects == []


def test_of_processes_that_give_the_same_yes_at_once_one_is_heard(set_stage):
    stage = set_stage(JOBS["two equal bills"])
    for _ in range(3):
        stage.start_over()
        card = stage.run("--park").result["card"]
        rivals = [stage.spawn("answer", card["id"], "yes") for _ in range(4)]
        outputs = [rival.communicate(timeout=PATIENCE_S) for rival in rivals]
        (heard,) = [stdout for stdout, _ in outputs if stdout]
        assert json.loads(heard.splitlines()[-1])["status"] == "WAITING"
        assert sum("in use" in stderr or "not waiting" in stderr for _, stderr in outputs) == 3
        assert len(stage.world.effects) == 1


@pytest.mark.parametrize("options", [[], ["--no-journal"]])
def test_ten_times_the_effects_write_at_most_twelve_times_the_bytes(set_stage, options):
    written = {}
    for effects in (99, 990):
        plan = f'for (let i = 0; i < {effects}; i++) run("writeFile", {{ name: `note ${{i}}`, text: "Hi" }});'
        stage = set_stage(Job("Write the notes", plan, ""))
        visit = stage.run(*options, COUNT_BYTES=1)
        assert (visit.result["status"], len(stage.world.effects)) == ("ok", effects)
        written[effects] = int(visit.stderr)
    print(written)
    assert written[99] < written[990] <= 12 * written[99]
