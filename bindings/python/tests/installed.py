"""Checks of a package that pip installed. `./dev test-wheel` runs them."""

import re
import subprocess
import sys
from pathlib import Path

import coatcheck
import pytest

PACKAGE = Path(coatcheck.__file__).parent
COMMAND = Path(sys.executable).with_name("coatcheck")


def test_it_is_the_environments_own_and_is_typed():
    assert PACKAGE.is_relative_to(sys.prefix)
    assert {"py.typed", "_native.pyi", "_clients.pyi"} <= {path.name for path in PACKAGE.iterdir()}


def test_every_library_comes_from_the_package_or_the_system():
    for binary in [*PACKAGE.glob("*.so"), *PACKAGE.glob("bin/*")]:
        listing = subprocess.check_output(["ldd", binary], text=True)
        assert "not found" not in listing
        for library in re.findall(r"=> (\S+)", listing):
            assert library.startswith((str(PACKAGE), "/lib", "/usr/lib"))


@pytest.mark.parametrize(
    ("story", "answer", "status", "words"),
    [([], "n", 1, "Nothing was sent"), (["clean"], "y", 0, "Sent report.pdf")],
)
def test_the_demo_runs(tmp_path, story, answer, status, words):
    demo = subprocess.run(
        [COMMAND, "demo", *story], input=f"{answer}\n", capture_output=True, text=True, cwd=tmp_path
    )
    assert (demo.returncode, demo.stderr) == (status, "")
    assert words in demo.stdout
