"""Keeps blocking work off the event loop, and the loop off Streamlit's short-lived threads."""

import asyncio
import contextvars
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar
from weakref import WeakKeyDictionary

from agent.question.guichet import Guichet

T = TypeVar("T")

# asyncio's own pool has six threads on two cores: six slow queries would stall every user.
_FILS = ThreadPoolExecutor(256, "vigie")
_GUICHETS: WeakKeyDictionary[asyncio.AbstractEventLoop, Guichet] = WeakKeyDictionary()
_BOUCLES: list[asyncio.AbstractEventLoop] = []
_VERROU = threading.Lock()


async def en_fil(travail: Callable[[], T], posee_a: float) -> T:
    """`posee_a` is when its question was asked."""
    contexte, boucle = contextvars.copy_context(), asyncio.get_running_loop()
    async with _GUICHETS.setdefault(boucle, Guichet()).passer(posee_a):
        return await boucle.run_in_executor(_FILS, contexte.run, travail)


def boucle_de_fond() -> asyncio.AbstractEventLoop:
    """One loop for the whole process: answers outlive clicks, and connections are reused."""
    with _VERROU:
        if not _BOUCLES:
            _BOUCLES.append(asyncio.new_event_loop())
            threading.Thread(target=_BOUCLES[0].run_forever, name="boucle", daemon=True).start()
        return _BOUCLES[0]
