"""A bounded pool of low-priority processes in which expert bots search."""

import asyncio
import logging
import multiprocessing
import time
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor

from cardtable.bots.standing import Standing
from cardtable.games.game import Knowledge
from cardtable.games.moves import Move
from cardtable.runtime.bot_turns import search_process

log = logging.getLogger(__name__)

WAITING_FOR_EACH_WORKER = 32
RESTART_PAUSE = 1.0


class SearchPool:
    def __init__(self, workers: int) -> None:
        self._workers = workers
        self._executor: ProcessPoolExecutor | None = None
        self._searches: list[Future[Move | None]] = []
        self._restart_time = 0.0

    def start(self) -> None:
        """The processes start with the first expert, so a replica that has none pays nothing."""
        if self._executor is None and self._workers and time.monotonic() >= self._restart_time:
            self._executor = ProcessPoolExecutor(
                self._workers, multiprocessing.get_context("spawn"), search_process.prepare
            )
            self._executor.submit(int)

    def search(
        self, knowledge: Knowledge, standing: Standing, seconds: float
    ) -> asyncio.Future[Move | None] | None:
        """A search that ends within about this long, or None if there is no room for one."""
        self.start()
        self._searches = [search for search in self._searches if not search.done()]
        if self._executor is None or len(self._searches) >= self._workers * WAITING_FOR_EACH_WORKER:
            return None
        give_up = time.monotonic() + seconds
        try:
            search = self._executor.submit(search_process.search, knowledge, standing, give_up)
        except BrokenExecutor as error:
            log.error("A search process died, and the pool is being started again")
            self.close()
            self._restart_time = time.monotonic() + RESTART_PAUSE
            search = Future()
            search.set_exception(error)
        self._searches.append(search)
        result = asyncio.wrap_future(search)
        # Nobody reads the result of a turn that has passed, even if it is an error.
        result.add_done_callback(lambda done: done.cancelled() or done.exception())
        return result

    def close(self) -> None:
        if executor := self._executor:
            self._executor = None
            # On a busy machine a process of the lowest priority could take long to stop by itself.
            for process in multiprocessing.active_children():
                process.kill()
            executor.shutdown(wait=False, cancel_futures=True)
