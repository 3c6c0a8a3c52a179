"""How the worker hands a plan to the lowering and to the guest. tests/plan covers what they make of it."""

from worker_channel import Worker


def operations(reply):
    return [command[0] for command in reply["commands"]]


def test_a_plan_runs_up_to_a_question_and_goes_on_with_its_reply(build):
    plan = 'if (inputs.wanted) run("readFile", {name: "a"});\nreturn 1;'
    with Worker(build, "guest") as guest:
        for reply in (True, False):
            assert operations(guest.start(plan))[-1] == "test"
            assert ("run" in operations(guest.ask(replies=[reply]))) == reply


def test_a_fault_that_only_the_engine_finds_is_refused_with_its_line(build):
    with Worker(build, "guest") as guest:
        refusal = guest.start("const a = 1;\n\nreturn /(/.test(a);")["refused"]
        assert (refusal["status"], refusal["line"]) == ("PLAN_SYNTAX", 3)
        assert operations(guest.start("return 1;"))[-1] == "return"


def test_a_refusal_of_the_lowering_is_passed_on(build):
    with Worker(build, "guest") as guest:
        assert guest.start('run("nothing", {});')["refused"]["status"] == "UNKNOWN_TOOL"


def test_a_guest_has_the_same_limits(build):
    plan = 'function down() { down(); run("readFile", {}); }\ndown();'
    with Worker(build, "guest", memory=16 << 20) as guest:
        assert guest.start(plan).get("limit") in ("memory", "depth")
