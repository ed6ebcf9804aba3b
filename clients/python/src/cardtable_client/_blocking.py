"""The blocking classes. Each has the methods of its async twin, and may be shared by threads."""

import asyncio
import functools
from collections.abc import Callable
from datetime import datetime
from typing import Self, cast

import grpc

from ._background import Background, blocking, blocking_iterator, iterate, run
from ._client import AsyncClient
from ._errors import CardTableError
from ._live_table import OnState, SessionState
from ._player import AsyncPlayer
from ._portal import AsyncPortal
from ._session import AsyncSession
from ._threaded_channel import ThreadedChannel
from ._update import Update
from .gen.table_pb2 import Table


class Closing:
    def close(self) -> None:
        raise NotImplementedError

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Session(Closing):
    """Yields a table's updates. It ends after the table does, on `close`, or with an error."""

    def __init__(self, inner: AsyncSession) -> None:
        self._session = inner
        self._home = Background.current

    @property
    def _inner(self) -> AsyncSession:
        if self._home is not Background.current:
            raise CardTableError(
                "CLOSED", "This session was opened before a fork: follow the table again"
            )
        return self._session

    move = blocking(AsyncSession.move)

    def close(self) -> None:
        """End the session. Moves that are still unanswered raise CLOSED."""
        if self._home is Background.current:
            run(self._session.close())

    @property
    def state(self) -> SessionState:
        """Where the connection stands."""
        return self._session.state if self._home is Background.current else "closed"

    @property
    def table(self) -> Table | None:
        """The latest table. None until the first update."""
        return self._session.table

    def server_now(self) -> datetime:
        """The time by the server's clock, for countdowns."""
        return self._session.server_now()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Update:
        return next(iterate(self._inner))


class Client(Closing):
    def __init__(self, make: Callable[[], AsyncClient]) -> None:
        self._make = make
        self._closed = False
        self._by_process = {Background.current: self._made()}

    @property
    def _inner(self) -> AsyncClient:
        """A forked child makes its own, since the parent's locks and tasks are the parent's."""
        here = Background.current
        return self._by_process.get(here) or self._by_process.setdefault(here, self._made())

    def _made(self) -> AsyncClient:
        inner = self._make()
        inner._transport.pool.stack = ThreadedChannel
        inner._transport.closed = self._closed
        return inner

    def close(self) -> None:
        """Close the client's sessions and its connection. Unanswered moves raise CLOSED."""
        self._closed = True
        run(self._inner.close())

    create_table = blocking(AsyncClient.create_table)
    rematch = blocking(AsyncClient.rematch)
    get_table = blocking(AsyncClient.get_table)
    list_tables = blocking_iterator(AsyncClient.list_tables)
    list_events = blocking_iterator(AsyncClient.list_events)
    get_replay = blocking(AsyncClient.get_replay)
    add_bot = blocking(AsyncClient.add_bot)
    deal = blocking(AsyncClient.deal)
    pause_table = blocking(AsyncClient.pause_table)
    resume_table = blocking(AsyncClient.resume_table)

    def follow(
        self,
        table: Table | str,
        *,
        cursor: str | None = None,
        on_state: OnState | None = None,
        silence: float = 25,
    ) -> Session:
        """Open a session. Given a table, its events start after that table; given an id, from now.

        `cursor` resumes after the table that had it. `on_state(state, error)` is told of each
        change of state, on the client's own thread, so it must not block or call the client. After
        `silence` seconds with no message, the session reconnects.
        """

        async def start() -> AsyncSession:
            return self._inner.follow(table, cursor=cursor, on_state=on_state, silence=silence)

        return Session(run(start()))

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self._inner._transport.server}>"


class Player(Client):
    """One player's calls. `token` is a string, or a function that gets a fresh one.

    `server`, `timeout` and `tls` are as for `Portal`.
    """

    def __init__(
        self,
        server: str,
        token: str | Callable[[], str],
        *,
        timeout: float = 30,
        tls: grpc.ChannelCredentials | None = None,
    ) -> None:
        source = functools.partial(asyncio.to_thread, token) if callable(token) else token
        super().__init__(lambda: AsyncPlayer(server, source, timeout=timeout, tls=tls))

    join_table = blocking(AsyncPlayer.join_table)
    join_by_code = blocking(AsyncPlayer.join_by_code)
    quick_join = blocking(AsyncPlayer.quick_join)
    leave_table = blocking(AsyncPlayer.leave_table)
    rename = blocking(AsyncPlayer.rename)
    move = blocking(AsyncPlayer.move)
    set_autopilot = blocking(AsyncPlayer.set_autopilot)
    suggest_move = blocking(AsyncPlayer.suggest_move)


class Portal(Client):
    """A portal's calls, made with its API key.

    `server` is the gRPC address: "https://host:port", or without TLS, "http://host:port". `tls`
    names a private authority or a client certificate. A call may take `timeout` seconds, with its
    retries.
    """

    def __init__(
        self,
        server: str,
        api_key: str,
        *,
        timeout: float = 30,
        tls: grpc.ChannelCredentials | None = None,
    ) -> None:
        super().__init__(lambda: AsyncPortal(server, api_key, timeout=timeout, tls=tls))

    issue_token = blocking(AsyncPortal.issue_token)
    ban_player = blocking(AsyncPortal.ban_player)
    unban_player = blocking(AsyncPortal.unban_player)
    rename_player = blocking(AsyncPortal.rename_player)
    erase_player = blocking(AsyncPortal.erase_player)
    update_table = blocking(AsyncPortal.update_table)
    replace_player = blocking(AsyncPortal.replace_player)
    close_table = blocking(AsyncPortal.close_table)
    delete_table = blocking(AsyncPortal.delete_table)

    def act_as(self, player_id: str) -> Player:
        """Act as a player with the API key, and so see their hand. It shares this connection."""
        player = Player.__new__(Player)
        Client.__init__(player, lambda: cast(AsyncPortal, self._inner).act_as(player_id))
        return player
