"""Installs the real servers that the tests run against, once for each version."""

import fcntl
import os
import shutil
import subprocess
import sys

from clients.project import ROOT

DEPS = ROOT / os.environ.get("COATCHECK_DEPS", ".deps")


def install(name):
    """The programs of deps/NAME.*."""
    subprocess.run([sys.executable, ROOT / "scripts/install.py", name], check=True)
    return DEPS / name / "bin"


def npm_install(folder, name):
    """The node_modules of the lock file in tests/clients/FOLDER."""
    source, target = ROOT / "tests/clients" / folder, DEPS / name
    environment = os.environ | {"PATH": f"{install('node')}:{os.environ['PATH']}"}
    target.mkdir(exist_ok=True)
    wanted, stamp = (source / "package-lock.json").read_text(), target / "installed"
    with (target / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not stamp.exists() or stamp.read_text() != wanted:
            for file in ("package.json", "package-lock.json"):
                shutil.copy(source / file, target)
            command = ["npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund"]
            subprocess.run(command, cwd=target, env=environment, check=True)
            stamp.write_text(wanted)
    return target / "node_modules"
