"""Each case of cases/*.toml, as a test of its own."""

import pytest
from acceptance import run

CASES = [
    pytest.param(case, id=f"{path.stem}: {case['name']}")
    for path in sorted((run.HERE / "cases").glob("*.toml"))
    for case in run.load(path)
]


@pytest.mark.parametrize("case", CASES)
def test_case(case, coatcheck, tmp_path):
    check = run.run_guard if "verdict" in case else run.run_turn
    check(str(coatcheck), case, tmp_path)
