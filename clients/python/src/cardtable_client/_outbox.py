"""A session's unanswered moves. Each is sent again, with the same id, on every new link."""

import asyncio
import secrets
from collections.abc import Callable
from dataclasses import dataclass

from ._errors import CardTableError, invalid, is_transient
from ._link import Link
from ._moves import call_move, pin
from ._retry import ATTEMPT, backoff
from ._transport import Transport
from .gen.move_pb2 import Move
from .gen.session_pb2 import SessionMove, SessionRequest
from .gen.table_pb2 import Table


@dataclass
class Pending:
    request: SessionRequest
    # True once the move is accepted, and False if the session can no longer say.
    answer: asyncio.Future[bool]
    failures: int = 0
    # Why the server last asked for the move to be sent again.
    refusal: CardTableError | None = None
    timer: asyncio.TimerHandle | None = None

    def set_timer(self, delay: float, action: Callable[[], None]) -> None:
        self.cancel_timer()
        self.timer = asyncio.get_running_loop().call_later(delay, action)

    def cancel_timer(self) -> None:
        if self.timer:
            self.timer.cancel()


class Outbox:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self._pending: dict[str, Pending] = {}
        self._link: Link | None = None

    async def add(self, table: Table, move: Move, request_id: str | None) -> None:
        # Short, since it comes back in an update.
        request_id = request_id or secrets.token_urlsafe(12)
        if request_id in self._pending:
            raise invalid("request_id", "A move with this id is still waiting for its answer")
        sent = SessionMove(move=move, request_id=request_id, **pin(table, move))
        pending = Pending(SessionRequest(move=sent), asyncio.get_running_loop().create_future())
        self._pending[request_id] = pending
        self._send(pending)
        try:
            if not await self._answer(pending):
                await call_move(self._transport, table, move, request_id)
        except CardTableError as error:
            error.request_id = request_id
            raise
        finally:
            pending.cancel_timer()
            del self._pending[request_id]

    def use(self, link: Link | None) -> None:
        """Send every unanswered move on this link. With none, they wait."""
        self._link = link
        for pending in self._pending.values():
            self._send(pending)

    def accept(self, request_id: str) -> None:
        if pending := self._unanswered(request_id):
            pending.answer.set_result(True)

    def refuse(self, request_id: str, error: CardTableError) -> None:
        pending = self._unanswered(request_id)
        if not pending:
            return
        if self._link and self._transport.credential.may_cure(error):
            self._link.drop(error)
        elif is_transient(error):
            pending.set_timer(backoff(pending.failures), lambda: self._send(pending))
            pending.failures += 1
            pending.refusal = error
        else:
            pending.answer.set_exception(error)

    def settle_by_call(self) -> None:
        """An ended table's session answers nothing more, but a call can tell a move's fate."""
        for pending in filter(None, map(self._unanswered, self._pending)):
            pending.answer.set_result(False)

    def fail(self, error: CardTableError) -> None:
        for pending in filter(None, map(self._unanswered, self._pending)):
            pending.answer.set_exception(
                CardTableError(error.reason, error.message, error.metadata)
            )

    async def _answer(self, pending: Pending) -> bool:
        try:
            async with asyncio.timeout(self._transport.timeout):
                return await pending.answer
        except TimeoutError:
            late = self._transport.unreachable("it did not answer the move in time")
            raise pending.refusal or late from None

    def _unanswered(self, request_id: str) -> Pending | None:
        pending = self._pending.get(request_id)
        return pending if pending and not pending.answer.done() else None

    def _send(self, pending: Pending) -> None:
        pending.cancel_timer()
        if (link := self._link) and not pending.answer.done():
            link.send(pending.request)
            late = self._transport.unreachable("it did not answer a move")
            pending.set_timer(ATTEMPT, lambda: link.drop(late))
