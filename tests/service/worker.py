"""A Temporal worker for the desk's job. Usage: worker.py DATABASE TEMPORAL EFFECTS LEASE"""

import asyncio
import sys
from pathlib import Path

from coatcheck.service import Service
from coatcheck.sql import Store
from coatcheck.temporal import Temporal
from desk import KEY, Desk
from temporalio.client import Client


async def main(database, address, effects, lease):
    # The pause widens the time in which a fault hits an effect.
    service = Service(Store(database, key=KEY, lease=float(lease)), Desk(Path(effects), pause=0.05).options)
    await Temporal(await Client.connect(address), service).worker().run()


asyncio.run(main(*sys.argv[1:]))
