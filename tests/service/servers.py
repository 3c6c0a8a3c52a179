"""The real PostgreSQL and Temporal, on loopback, for as long as a `with` block lasts."""

import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg

PROGRAMS = Path(os.environ["COATCHECK_DEPS"]) / "servers"
PATIENCE = 120  # Seconds. Only a test that has already failed waits this long.


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def until(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not (outcome := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)
    return outcome


@contextmanager
def running(command, ends_on=signal.SIGKILL, **options):
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.send_signal(ends_on)


@contextmanager
def serving(command, log, is_ready, **options):
    def ready():
        assert server.poll() is None, log.read_text()
        return is_ready()

    with log.open("w") as output, running(command, stdout=output, stderr=output, **options) as server:
        until(ready, command[0])
        yield


def succeeds(*command):
    return subprocess.run(command, capture_output=True).returncode == 0


@contextmanager
def postgres():
    """Gives a function that makes an empty database and returns its URL."""
    with tempfile.TemporaryDirectory(prefix="coatcheck-postgres-") as name:
        folder, home, password, port = Path(name), PROGRAMS, secrets.token_hex(16), str(free_port())
        (folder / "password").write_text(password)
        how = {"cwd": folder, "env": {"TZ": "GMT", "LC_ALL": "C"}}
        if os.geteuid() == 0:
            # PostgreSQL refuses to run as root, and another user may not be able to enter the checkout.
            nobody = pwd.getpwnam("nobody")
            unneeded = shutil.ignore_patterns("temporal", "include", "*.a", "doc", "man", "terminfo")
            home = shutil.copytree(PROGRAMS, folder / "programs", symlinks=True, ignore=unneeded)
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)
            how |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        setup = "-D data -U tests -E UTF8 -A scram-sha-256 --pwfile password --no-sync".split()
        subprocess.run([home / "bin/initdb", *setup], check=True, stdout=subprocess.DEVNULL, **how)

        def new_database():
            server, database = f"postgresql://tests:{password}@127.0.0.1:{port}", f"d{secrets.token_hex(8)}"
            with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
                connection.execute(f"CREATE DATABASE {database}")
            return f"{server}/{database}"

        with serving(
            [home / "bin/postgres", "-D", "data", "-h", "127.0.0.1", "-p", port, "-k", ""],
            folder / "log",
            lambda: succeeds(PROGRAMS / "bin/pg_isready", "-h", "127.0.0.1", "-p", port),
            ends_on=signal.SIGQUIT,
            **how,
        ):
            yield new_database


@contextmanager
def temporal(folder):
    """Gives the server's address."""
    program, port = PROGRAMS / "bin/temporal", str(free_port())
    address = f"127.0.0.1:{port}"
    with serving(
        [program, "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", port],
        folder / "temporal.log",
        lambda: succeeds(program, "workflow", "count", "--address", address),
        env={"HOME": str(folder), "TEMPORAL_VERSION_CHECK_DISABLED": "1"},
    ):
        yield address


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        tempfile.TemporaryDirectory() as scratch,
        postgres() as new_database,
        temporal(Path(scratch)) as address,
    ):
        print(f"TEMPORAL_ADDRESS={address} ./dev inbox --cluster {new_database()}", flush=True)
        signal.pause()
