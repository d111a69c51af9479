"""What the server sets up when it starts, and the freeing of departed visitors' memory."""

import asyncio
import gc
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from thetalab.core import limits

from .internals import end_expired_visits, is_connected
from .keeping import Keeper
from .visitors import page_is_a_guests

SWEEP_SECONDS = 10
KEEPER = Keeper(is_connected)


@asynccontextmanager
async def housekeeping(app: object) -> AsyncIterator[None]:
    limits.page_is_a_guests = page_is_a_guests
    sweeper = asyncio.create_task(_sweep())
    yield
    sweeper.cancel()


async def _sweep() -> None:
    while True:
        await asyncio.sleep(SWEEP_SECONDS)
        if end_expired_visits() + await asyncio.to_thread(KEEPER.sweep):
            gc.collect()
