"""What must hold after a turn was broken off and went on."""

from collections import Counter

from resume.stage import Stage, Visit, is_doubt
from resume.world import Json, gist, wordings


class Unbroken:
    """A run of the stage's job that nothing breaks off, to compare others with."""

    def __init__(self, stage: Stage) -> None:
        visit = stage.run()
        assert visit.result and visit.result["status"] == "ok", visit
        assert [effect["tool"] for effect in stage.world.effects] == stage.job.effects.split()
        self.stage = stage
        self.effects = gist(stage.world.effects)
        self.answer = gist(visit.result["answer"])
        self.cards = self.questions(visit.cards)
        stage.wanted = stage.world.effects
        stage.start_over()

    def questions(self, cards: list[Json]) -> Counter[str]:
        """A card that comes back under its id is one question."""
        asked = {card["id"]: [card["tool"], card["arguments"], is_doubt(card)] for card in cards}
        return Counter(map(gist, asked.values()))

    def check_exact_resume(self, broken: Visit) -> Visit:
        """The same calls and the same answer, with no new card but one about the call that was in flight."""
        stage = self.stage
        made = len(stage.world.effects)
        resumed = stage.go_on()
        assert resumed.result and resumed.result["status"] == "ok", resumed
        assert gist(stage.world.effects) == self.effects
        assert gist(resumed.result["answer"]) == self.answer

        earlier_ids = {card["id"] for card in broken.cards[:-1]}
        assert not [card for card in resumed.cards if card["id"] in earlier_ids]
        cards = broken.cards + resumed.cards
        used = [stage.world.effects, resumed.result["answer"], [card["arguments"] for card in cards]]
        assert set(wordings(used).values()) <= {1}, used
        if "RESULT_GONE" in resumed.failures:
            # The tool's reply never reached the journal, so another plan had to look it up, with cards of its own.
            assert stage.job.recovery and len(resumed.result["skipped"]) == 1
            assert [is_doubt(card) for card in resumed.cards] == [True] + [False] * (len(resumed.cards) - 1)
        elif extra := self.questions(cards) - self.cards:
            doubt = resumed.cards[0]
            assert is_doubt(doubt) and extra == self.questions([doubt]), extra
            in_flight = stage.world.effects[max(made - 1, 0) : made + 1]
            assert {"tool": doubt["tool"], **doubt["arguments"]} in in_flight
        return resumed

    def check_safe_resume(self) -> Visit:
        """No effect is made twice, and the turn is ok only if its calls are those of an unbroken run."""
        stage = self.stage
        resumed = stage.go_on(exact=False)
        assert resumed.result, resumed
        owed = stage.owed()
        assert all(owed[gist(call)] >= 0 for call in stage.wanted), owed
        # A repeat may have other arguments, if they come from what the first call changed.
        assert Counter(call["tool"] for call in stage.world.effects) <= Counter(stage.job.effects.split())
        assert resumed.result["status"] != "ok" or not any(owed.values()), owed
        return resumed
