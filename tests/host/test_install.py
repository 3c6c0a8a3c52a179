"""The installed package: examples/cpp builds against it, and it needs nothing from the checkout."""

import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def output_of(*command, typed=""):
    done = subprocess.run(command, input=typed, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def settings(build):
    return dict(re.findall(r"^(\w+):\w+=(.*)$", (build / "CMakeCache.txt").read_text(), re.MULTILINE))


@pytest.fixture(scope="module")
def prefix(build, settings, tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    output_of(settings["CMAKE_COMMAND"], "--install", build, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved here")


def test_the_example_builds_against_the_package_and_runs(prefix, settings, tmp_path):
    same = [
        f"-D{name}={settings[name]}"
        for name in ("CMAKE_CXX_COMPILER", "CMAKE_CXX_FLAGS", "CMAKE_MAKE_PROGRAM")
    ]
    cmake = settings["CMAKE_COMMAND"]
    output_of(
        cmake,
        "-S",
        ROOT / "examples/cpp",
        "-B",
        tmp_path,
        "-G",
        settings["CMAKE_GENERATOR"],
        f"-DCMAKE_PREFIX_PATH={prefix}",
        *same,
    )
    output_of(cmake, "--build", tmp_path)

    refused, approved = (output_of(tmp_path / "mail_report", typed=reply) for reply in ("n\n", "y\n"))
    assert "report.txt" in refused
    assert "Sending" not in refused
    assert 'Sending {"to":"bob@corp.example","body":"Sales are up 4%."}\nSent.' in approved


def test_the_installed_program_runs_on_its_own_libraries(prefix, settings):
    assert "Sent report.pdf" in output_of(prefix / "bin/coatcheck", "demo", "clean", typed="y\n")
    for file in ("bin/coatcheck", "bin/coatcheck-worker", "lib/libcoatcheck.so"):
        loaded = output_of("ldd", prefix / file)
        # A conda-forge compiler puts its own folder first on the path. Without it, the prefix's copy loads.
        compilers = Path(settings["CMAKE_CXX_COMPILER"]).parent.parent
        for library in re.findall(rf"=> ({re.escape(settings['COATCHECK_DEPS'])}\S*)", loaded):
            assert Path(library).is_relative_to(compilers)
            assert (prefix / "lib/coatcheck" / Path(library).name).exists()
        assert "not found" not in loaded
    assert f"{prefix}/lib/coatcheck/libcurl" in output_of("ldd", prefix / "lib/libcoatcheck.so")


def test_the_manual_shows_the_example_as_it_is():
    assert (ROOT / "examples/cpp/main.cpp").read_text() in (ROOT / "docs/cpp.md").read_text()
