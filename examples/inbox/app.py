"""A web inbox for waiting cards. It runs on SQLite, or with --cluster on PostgreSQL and Temporal."""

import argparse
import os
import secrets
import sys
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path

from coatcheck import Error, Result
from coatcheck.service import Request, Service
from coatcheck.sql import Store
from engines import Here, OnTemporal
from office import MAILS, Office
from web import Site


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, default=Path("inbox-data"), help="folder for the key, the outbox and SQLite")
    add("--host", default="127.0.0.1")
    add("--port", type=int, default=8000)
    add(
        "--cluster",
        metavar="URL",
        help="a postgresql:// URL; Temporal is at TEMPORAL_ADDRESS or localhost:7233",
    )
    add("--only", choices=["web", "worker"], help="with --cluster: run one part, and the other elsewhere")
    arguments = parser.parse_args()
    if arguments.only and not arguments.cluster:
        parser.error("--only needs --cluster")
    return arguments


def key_in(folder: Path) -> bytes:
    """Every process of a cluster needs a copy. A real service gets it from its store of secrets."""
    path, draft = folder / "key", folder / f"key.{os.getpid()}"
    if not path.exists():
        draft.write_bytes(secrets.token_bytes(32))
        try:
            path.hardlink_to(draft)
        except FileExistsError:
            pass  # Another process was first.
        draft.unlink()
    return path.read_bytes()


def main() -> None:
    arguments = read_arguments()
    os.umask(0o077)
    arguments.data.mkdir(parents=True, exist_ok=True)
    key, outbox = key_in(arguments.data), arguments.data / "outbox.jsonl"
    service = Service(
        Store(arguments.cluster or arguments.data / "inbox.db", key=key), Office(outbox).options
    )
    start: Callable[[Request], Future[Result]] = Here(service)
    if arguments.cluster:
        start = temporal = OnTemporal(service, os.environ.get("TEMPORAL_ADDRESS", "localhost:7233"))
        if arguments.only == "worker":
            return temporal.work().result()
        if arguments.only is None:
            temporal.work()
    for request in service.unserved():
        start(request)
    site = Site((arguments.host, arguments.port), service, start, key)
    for user in MAILS:
        print(f"{user}: http://{arguments.host}:{site.server_port}/enter/{site.secret('session', user)}")
    print(f"Sent mail goes to {outbox}. Ctrl-C ends the server.", flush=True)
    site.serve_forever()


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        pass
    except (Error, OSError, RuntimeError) as error:
        sys.exit(f"inbox: {error}")
