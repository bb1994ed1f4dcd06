"""Lets a crowd's steps through a few at a time, the oldest question first.

They share one interpreter. Started all at once they would all end late, and then wait for the model
together while nothing runs.
"""

import asyncio
import heapq
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

PLACES = 4
# A step that lasts longer is waiting for a database, and keeps nobody out.
BAIL_S = 0.05


class Guichet:
    """Belongs to one event loop."""

    def __init__(self) -> None:
        self._entres: dict[asyncio.Future[None], float] = {}
        self._file: list[tuple[float, int, asyncio.Future[None]]] = []
        self._rappel: asyncio.TimerHandle | None = None

    @asynccontextmanager
    async def passer(self, posee_a: float) -> AsyncIterator[None]:
        boucle = asyncio.get_running_loop()
        tour = boucle.create_future()
        try:
            if self._file or not self._a_de_la_place():
                heapq.heappush(self._file, (posee_a, id(tour), tour))
                boucle.call_soon(self._servir)
                await tour
            self._entres[tour] = time.monotonic()
            yield
        finally:
            self._entres.pop(tour, None)
            if self._file:
                # Not at once: this question's next step may be the one to serve.
                boucle.call_soon(self._servir)

    def _a_de_la_place(self) -> bool:
        seuil = time.monotonic() - BAIL_S
        return sum(entree > seuil for entree in self._entres.values()) < PLACES

    def _servir(self) -> None:
        while self._file and self._a_de_la_place():
            if not (tour := heapq.heappop(self._file)[-1]).cancelled():
                self._entres[tour] = time.monotonic()
                tour.set_result(None)
        if self._rappel:
            self._rappel.cancel()
        boucle = asyncio.get_running_loop()
        self._rappel = boucle.call_later(BAIL_S / 2, self._servir) if self._file else None
