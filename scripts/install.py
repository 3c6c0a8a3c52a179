"""Installs pinned dependencies inside the checkout. Usage: install.py NAME...

deps/NAME.conda becomes a conda-forge environment, deps/NAME.pip a virtual environment and
deps/NAME.sdist a folder of unpacked sources, each at .deps/NAME. An unchanged list costs nothing.
deps/locks/PLATFORM/NAME has every package of a conda environment; `--lock NAME...` writes it.
"""

import asyncio
import fcntl
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rattler import RepoDataRecord

ROOT = Path(__file__).resolve().parent.parent
DEPS = Path(os.environ.get("COATCHECK_DEPS", ROOT / ".deps")).resolve()
# pip's build isolation reaches child interpreters through these, and would hide their packages.
CLEAN = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "PYTHONNOUSERSITE")}
LOCKS = ROOT / "deps/locks" / f"{sys.platform}-{platform.machine()}"


def pip(environment: Path, *arguments: str | Path) -> None:
    command: list[str | Path] = [environment / "bin/python", "-m", "pip", "-q", "--disable-pip-version-check"]
    subprocess.run([*command, *arguments], check=True, env=CLEAN)


def make_venv(pins: Path, target: Path) -> None:
    venv.create(target, with_pip=True, symlinks=True)
    pip(target, "install", "-r", pins)


def make_sources(pins: Path, target: Path) -> None:
    names = ",".join(line.split("==")[0] for line in read_pins(pins))
    with tempfile.TemporaryDirectory() as folder:
        options = ["--no-deps", "--no-binary", names, "-d", folder]
        pip(install("installer"), "download", *options, "-r", pins)
        for archive in Path(folder).iterdir():
            unpacked = target / archive.name.rsplit("-", 1)[0]
            unpacked.mkdir(parents=True)
            subprocess.run(["tar", "xf", archive, "-C", unpacked, "--strip-components=1"], check=True)


def make_conda(pins: Path, target: Path) -> None:
    python = install("installer") / "bin/python"
    subprocess.run([python, __file__, "--rattler", pins, target], check=True, env=CLEAN)


async def solve(specs: list[str]) -> "list[RepoDataRecord]":
    import rattler  # Only the installer's own environment has it.

    gateway = rattler.Gateway(cache_dir=DEPS / "cache/index")
    return await rattler.solve(
        ["conda-forge"], specs, gateway=gateway, virtual_packages=rattler.VirtualPackage.detect()
    )


async def run_rattler(pins: Path, target: Path) -> None:
    import rattler

    await rattler.install(
        await solve(locked_pins(pins)), target, cache_dir=DEPS / "cache/packages", show_progress=False
    )


async def write_locks(names: list[str]) -> None:
    LOCKS.mkdir(parents=True, exist_ok=True)
    for name in names:
        records = await solve(read_pins(ROOT / "deps" / f"{name}.conda"))
        (LOCKS / name).write_text(
            "".join(sorted(f"{each.name.normalized} =={each.version} {each.build}\n" for each in records))
        )


def locked_pins(pins: Path) -> list[str]:
    lock = LOCKS / pins.stem
    return read_pins(pins) + (read_pins(lock) if pins.suffix == ".conda" and lock.exists() else [])


def read_pins(pins: Path) -> list[str]:
    return [line for line in pins.read_text().splitlines() if line and not line.startswith("#")]


def install(name: str) -> Path:
    (pins,) = (ROOT / "deps").glob(f"{name}.*")
    target, stamp = DEPS / name, DEPS / f"{name}.installed"
    wanted = "\n".join([str(target), *locked_pins(pins)])
    DEPS.mkdir(parents=True, exist_ok=True)
    with (DEPS / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not stamp.exists() or stamp.read_text() != wanted:
            print(f"Installing deps/{pins.name}", file=sys.stderr, flush=True)
            stamp.unlink(missing_ok=True)
            shutil.rmtree(target, ignore_errors=True)
            {".conda": make_conda, ".pip": make_venv, ".sdist": make_sources}[pins.suffix](pins, target)
            stamp.write_text(wanted)
    return target


if __name__ == "__main__":
    if sys.argv[1] in ("--rattler", "--lock"):
        asyncio.run(
            write_locks(sys.argv[2:]) if sys.argv[1] == "--lock" else run_rattler(*map(Path, sys.argv[2:]))
        )
        os._exit(0)  # rattler's threads can crash an interpreter that is shutting down.
    for argument in sys.argv[1:]:
        install(argument)
