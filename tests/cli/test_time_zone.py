"""Plans run in the zone that TZ gives, in each of its forms."""

import json
import shutil
import subprocess

import pytest

PLAN = 'return ["2026-01-15T00:00Z", "2026-07-15T00:00Z"].map((time) => new Date(time).getHours());'


@pytest.mark.parametrize(
    ("zone", "hours"),
    [
        ("", [0, 0]),
        ("JST-9", [9, 9]),
        ("UTC+3", [21, 21]),
        ("<+0545>-5:45", [5, 5]),
        ("CET-1CEST,M3.5.0,M10.5.0/3", [1, 2]),
        (":Europe/Athens", [2, 3]),
        (":/usr/share/zoneinfo/Europe/Athens", [2, 3]),
        ("{folder}/link", [2, 3]),
        ("{folder}/copy", [2, 3]),
    ],
)
def test_each_form_of_tz(coatcheck, tmp_path, monkeypatch, zone, hours):
    (tmp_path / "link").symlink_to("/usr/share/zoneinfo/Europe/Athens")
    shutil.copy(tmp_path / "link", tmp_path / "copy")
    (tmp_path / "coatcheck.toml").touch()
    (tmp_path / "plan.js").write_text(PLAN)
    monkeypatch.setenv("TZ", zone.format(folder=tmp_path))
    command = [coatcheck, "run", "--json", "--plan", "plan.js", "Work it out."]
    done = subprocess.run(command, cwd=tmp_path, input="", capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert json.loads(done.stdout.splitlines()[-1])["answer"] == hours
