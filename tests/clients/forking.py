"""A program that uses the blocking client and then forks, as gunicorn and Celery do.

It takes the name of a scene. It prints nothing, and exits with 0, if all is well.
"""

import asyncio
import contextlib
import faulthandler
import multiprocessing
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cardtable_client import AsyncPortal, CardTableError, Game, Player, Portal, _forks

SERVER, KEY = os.environ["CARDTABLE_SERVER"], os.environ["CARDTABLE_API_KEY"]
PATIENCE = 30
FORKS = 6

portal = Portal(SERVER, KEY)
ann = portal.act_as("ann")


def new_table():
    seats = [{"player_id": name} for name in ("ann", "bob", "cem", "dee")]
    return portal.create_table(game=Game.GAME_KING, seats=seats).table


def in_child(work):
    """The child leaves as a worker does, through the interpreter's own clean-up."""
    if pid := os.fork():
        assert os.waitpid(pid, 0)[1] == 0
        return
    watchdog = threading.Timer(PATIENCE, lambda: (faulthandler.dump_traceback(), os._exit(1)))
    watchdog.daemon = True
    watchdog.start()
    work()
    sys.exit()


def reason_of(call, *arguments):
    try:
        call(*arguments)
    except CardTableError as error:
        return error.reason


def use_everything():
    table = new_table()
    with ann.follow(table) as session:
        assert next(session).table.HasField("you")
        assert portal.deal(table).events == next(session).events


def used():
    use_everything()
    in_child(lambda: (use_everything(), in_child(use_everything), portal.close()))
    use_everything()


def pool():
    table = new_table()
    with multiprocessing.get_context("fork").Pool(2) as workers:
        assert workers.map_async(version_of, 4 * [table.id]).get(PATIENCE) == 4 * [table.version]
    assert version_of(table.id) == table.version


def version_of(table_id):
    return portal.get_table(table_id).version


def following():
    table = new_table()
    session = ann.follow(table)
    next(session)

    def child():
        assert session.state == "closed"
        assert reason_of(next, session) == "CLOSED"
        session.close()
        portal.deal(table)
        use_everything()
        portal.close()

    in_child(child)
    assert [event.WhichOneof("kind") for event in next(session).events] == ["dealt"]


def busy():
    """Other threads are in the middle of calls and sessions at each fork."""
    stop = threading.Event()

    def keep_calling():
        while not stop.is_set():
            use_everything()

    threads = ThreadPoolExecutor()
    callers = [threads.submit(keep_calling) for _ in range(3)]
    try:
        for _ in range(FORKS):
            use_everything()
            in_child(use_everything)
    finally:
        stop.set()
    for caller in callers:
        caller.result()


def fetching_a_token():
    table, parent = new_table(), os.getpid()
    asked, forked = threading.Event(), threading.Event()

    def token():
        if os.getpid() == parent:
            asked.set()
            forked.wait()
        return portal.issue_token("ann")

    player = Player(SERVER, token)
    waiting = ThreadPoolExecutor().submit(player.get_table, table)
    asked.wait()
    in_child(lambda: player.get_table(table))
    forked.set()
    assert waiting.result().id == table.id


def closed():
    table = new_table()
    portal.close()

    def child():
        assert {reason_of(client.get_table, table) for client in (portal, ann)} == {"CLOSED"}

    in_child(child)


def at_rest():
    """The client knows gRPC's threads by their names, and so can wait until none is left."""
    seen = []
    # A hook that is registered before the client's runs after it.
    os.register_at_fork(before=lambda: seen.extend(thread_names()))
    portal.issue_token("ann")
    assert _forks.grpc_is_running()
    in_child(lambda: None)
    assert set(seen) == {Path("/proc/self/comm").read_text()}, seen


def thread_names():
    """Those that Python did not start, and this one."""
    own = {str(t.native_id) for t in threading.enumerate() if t is not threading.main_thread()}
    for thread in Path("/proc/self/task").iterdir():
        with contextlib.suppress(OSError):
            if thread.name not in own:
                yield (thread / "comm").read_text()


def with_asyncio():
    """An async client that was used cannot cross a fork, and says so at once."""
    client, loop = AsyncPortal(SERVER, KEY), asyncio.new_event_loop()
    loop.run_until_complete(client.issue_token("ann"))

    def child():
        assert reason_of(asyncio.run, client.issue_token("ann")) == "CLOSED"
        os._exit(0)

    in_child(child)
    loop.run_until_complete(client.issue_token("ann"))
    loop.run_until_complete(client.close())


if __name__ == "__main__":
    globals()[sys.argv[1]]()
