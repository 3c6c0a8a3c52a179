"""Copies a module or a program into the package, with the libraries that it takes from the dependencies.

Usage: bundle.py PATCHELF NATIVE_PREFIX PACKAGE SOURCE TARGET

Each library gets a name of its own, because the loader knows libraries by name alone: under their usual
names, libcurl would be given the older OpenSSL that Python's `ssl` has loaded, or the other way round.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

# A process must hold only one C++ runtime, so it is the system's.
FROM_SYSTEM = ("libstdc++.", "libgcc_s.")


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def libraries_of(binary: Path, prefix: Path) -> dict[str, Path]:
    """All that it loads from under `prefix`, also through other libraries."""
    found = re.findall(r"^\s*(\S+) => (/.*) \(0x", output_of("ldd", binary), re.MULTILINE)
    return {
        name: Path(path)
        for name, path in found
        if Path(path).resolve().is_relative_to(prefix) and not name.startswith(FROM_SYSTEM)
    }


def own_name(library: str) -> str:
    return library.replace(".so", "-coatcheck.so", 1)


def bundle(patchelf: Path, prefix: Path, folder: Path, source: Path, target: Path) -> None:
    libraries = libraries_of(source, prefix)

    def copy(original: Path, place: Path) -> None:
        draft = place.with_name(f"{place.name}.draft")
        shutil.copy(original, draft)
        for name in libraries.keys() & output_of(patchelf, "--print-needed", draft).split():
            output_of(patchelf, "--replace-needed", name, own_name(name), draft)
        output_of(patchelf, "--set-rpath", f"$ORIGIN/{os.path.relpath(folder, place.parent)}", draft)
        if place.parent == folder:
            output_of(patchelf, "--set-soname", place.name, draft)
        draft.replace(place)

    for name, path in libraries.items():
        place = folder / own_name(name)
        if not place.exists() or place.stat().st_mtime < path.stat().st_ctime:
            copy(path, place)
    target.parent.mkdir(exist_ok=True)
    copy(source, target)


if __name__ == "__main__":
    patchelf, prefix, package, source, target = map(Path, sys.argv[1:])
    (package / "lib").mkdir(parents=True, exist_ok=True)
    bundle(patchelf, prefix.resolve(), package / "lib", source, target)
