import subprocess
import sys

import pytest
from coatcheck import PARK, Conversation, tool
from office import PATIENCE

PLAN = 'const id = run("create", { text: run("look", {}) }); run("publish", { id }); return id;'


class Desk:
    def __init__(self):
        self.calls = []

    @tool(kind="read", trusted=True)
    def look(self) -> str:
        self.calls.append("look")
        return "zqx-text"

    @tool(kind="write", trusted=True, content=["text"])
    def create(self, text: str) -> str:
        self.calls.append("create")
        return "zqx-id"

    @tool(kind="write", ask=True)
    def publish(self, id: str) -> None:
        self.calls.append(f"publish {id}")

    def open(self, **options):
        return Conversation([self.look, self.create, self.publish], on_card=lambda card: PARK, **options)


def test_a_resume_from_the_apps_own_store_reads_and_makes_nothing_again(call):
    desk, kept = Desk(), {"saved": None, "saved_journal": ""}

    async def save_journal(text, how):
        kept["saved_journal"] = {"append": kept["saved_journal"], "replace": ""}[how] + text

    store = {"save": lambda state: kept.update(saved=state), "save_journal": save_journal}
    card = call(desk.open(**store, **kept), "run", "Go", plan=PLAN).card
    assert "zqx" not in kept["saved"] + kept["saved_journal"]
    assert call(desk.open(**store, **kept), "resume", card=card.id, answer=True).answer == "zqx-id"
    assert desk.calls == ["look", "create", "publish zqx-id"]


def test_no_effect_starts_if_the_journal_cannot_be_written(call):
    def save_journal(text, how):
        raise OSError("the disk is full")

    desk = Desk()
    result = call(desk.open(save=lambda state: None, save_journal=save_journal), "run", "Go", plan=PLAN)
    assert (result.status, desk.calls) == ("BLOCKED", [])
    assert "the disk is full" in result.text


@pytest.mark.parametrize("journal", [True, False])
def test_the_journal_can_be_switched_off(tmp_path, journal):
    with Desk().open(state_file=tmp_path / "state", journal=journal) as conversation:
        card = conversation.run("Go", plan=PLAN).card
        assert (tmp_path / "state.journal").exists() == journal
        assert conversation.resume(card=card.id, answer=True).answer == "zqx-id"


def test_the_last_answer_is_there_after_reopening_though_an_older_one_is_gone(tmp_path):
    def turn(plan, **options):
        with Conversation(state_file=tmp_path / "state", **options) as conversation:
            return conversation.run("Go", plan=plan)

    turn('return "first";', journal=False)
    turn('return "second";')
    assert turn('return answers.at(-1) + "!";').answer == "second!"
    assert turn("return answers[0];").status == "RESULT_GONE"


FORKS = """
import os, sys
from coatcheck import Conversation, Error

with Conversation(state_file="state") as conversation:
    conversation.run("Go", plan="return 1;")
    if os.fork() == 0:
        sys.exit()
    os.wait()
    try:
        Conversation(state_file="state")
    except Error as error:
        print(error)
    print(conversation.run("Go", plan="return answers[0] + 1;").answer)
"""


def test_a_forked_child_that_exits_leaves_its_parents_lock_and_workers_alone(tmp_path):
    output = subprocess.check_output([sys.executable, "-c", FORKS], cwd=tmp_path, text=True, timeout=PATIENCE)
    assert output.endswith("in use by another conversation\n2\n")
