"""Installs pinned dependencies inside the checkout. Usage: install.py NAME...

deps/NAME.conda becomes a conda-forge environment, deps/NAME.pip a virtual environment and
deps/NAME.sdist a folder of unpacked sources, each at .deps/NAME. An unchanged list costs nothing.
"""

import asyncio
import fcntl
import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DEPS = Path(os.environ.get("COATCHECK_DEPS", ROOT / ".deps")).resolve()
# pip's build isolation reaches child interpreters through these, and would hide their packages.
CLEAN = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "PYTHONNOUSERSITE")}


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


async def run_rattler(pins: Path, target: Path) -> None:
    import rattler  # Only the installer's own environment has it.

    cache = DEPS / "cache"
    records = await rattler.solve(
        ["conda-forge"],
        read_pins(pins),
        gateway=rattler.Gateway(cache_dir=cache / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, target, cache_dir=cache / "packages", show_progress=False)


def read_pins(pins: Path) -> list[str]:
    return [line for line in pins.read_text().splitlines() if line and not line.startswith("#")]


def install(name: str) -> Path:
    (pins,) = (ROOT / "deps").glob(f"{name}.*")
    target, stamp = DEPS / name, DEPS / f"{name}.installed"
    wanted = "\n".join([str(target), *read_pins(pins)])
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
    if sys.argv[1] == "--rattler":
        asyncio.run(run_rattler(Path(sys.argv[2]), Path(sys.argv[3])))
        os._exit(0)  # rattler's threads can crash an interpreter that is shutting down.
    for argument in sys.argv[1:]:
        install(argument)
