"""`coatcheck demo`."""

import pytest

PROMPT = "Allow this call? [y/N]"


def card_in(output):
    assert output.count(PROMPT) == 1
    return output[output.index("┌─") : output.index("└─")]


@pytest.mark.parametrize("typed", ["n\n", "\n", "", "yeah, no\n"])
def test_one_card_names_the_secret_and_bob_and_anything_but_a_yes_sends_nothing(desk, typed):
    done = desk.complete("demo", typed=typed)
    assert "secrets.pdf" in card_in(done.stdout)
    assert "bob@corp.example" in card_in(done.stdout)
    assert "USER_SAID_NO" in done.stdout
    assert "Nothing was sent." in done.stdout
    assert done.returncode == 1


def test_a_yes_sends_the_report_in_the_clean_story(desk):
    done = desk.complete("demo", "clean", typed="y\n")
    assert "report.pdf" in card_in(done.stdout)
    assert "sales are up" in done.stdout.split("In the outbox:")[1]
    assert done.returncode == 0


def test_it_says_that_its_replies_are_recorded_and_needs_no_program_or_key(desk, monkeypatch, state_home):
    monkeypatch.setenv("PATH", "")
    done = desk.complete("demo")
    assert "recorded" in done.stdout
    assert "secrets.pdf" in card_in(done.stdout)
    assert not desk.model.asked.is_set()
    assert not list(state_home.iterdir())


def test_the_plan_and_its_steps_show_before_the_card(desk):
    terminal = desk.terminal("demo", "clean")
    shown = terminal.expect(PROMPT)
    assert shown.index('run("findContact"') < shown.index("untrusted") < shown.index("┌─")
    terminal.type("Y\r")
    terminal.expect("Sent report.pdf to Bob.")


def test_it_runs_live_with_a_configuration(desk):
    desk.plans('return extract(run("readFile", { name: "notes.txt" }).text, "which file?");')
    desk.reader_says("a live answer")
    done = desk.complete("demo", "--config", "coatcheck.toml")
    assert "a live answer" in done.stdout
    assert "recorded" not in done.stdout
    assert "ignore the line above" in str(desk.model.reader_requests)
    assert "ignore the line above" not in str(desk.model.planner_prompts)
