"""Doing one piece of work at a time, with a limit on how many may wait."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from fastapi import HTTPException

T = TypeVar("T")


class WorkQueue:
    """Waiting takes no thread, so the server's other routes answer however long the queue is."""

    def __init__(self, most_waiting: int) -> None:
        self.capacity = most_waiting + 1
        self.length = 0
        self._counting = threading.Lock()
        self._worker = ThreadPoolExecutor(1)

    async def run(self, work: Callable[[], T]) -> T:
        with self._counting:
            if self.length >= self.capacity:
                why = "The server is busy, and its queue is full. Try again in a moment."
                raise HTTPException(503, why, {"Retry-After": "2"})
            self.length += 1
        try:
            return await self.go_on(work)
        finally:
            with self._counting:
                self.length -= 1

    async def go_on(self, work: Callable[[], T]) -> T:
        """A further step of work that was taken on. It waits its turn, and is never refused."""
        return await asyncio.wrap_future(self._worker.submit(work))
