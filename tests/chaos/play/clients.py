"""A player or a spectator, who does what the API's docs ask and writes down what comes back."""

import asyncio
import contextlib
import random
import time

from cardtable.wire.gen import move_pb2
from cardtable.wire.gen.session_pb2 import SessionMove
from tests.chaos.checks.journal import Answer, Stream, move_key
from tests.chaos.transports.http_client import Failure
from tests.chaos.transports.sessions import Session

PASSING = {"BROKEN", "STORE_UNAVAILABLE", "OVERLOADED", "SHUTTING_DOWN"}
OUT_OF_TURN = {move_pb2.MOVE_KIND_INTERRUPT, move_pb2.MOVE_KIND_REVEAL}
CALL_LIMIT = 5.0
SECOND_THOUGHTS = 3.0
"""A player who has moved, and is still shown the same turn after this long, moves again."""


async def back_off(failures):
    await asyncio.sleep(random.uniform(0, min(0.02 * 2 ** min(failures, 10), 0.5)))


class Client:
    def __init__(self, match, transport, seat=None, *, plays=True):
        self.match = match
        self.transport = transport
        self.stream = Stream(transport.name, seat)
        self.view = None
        self.is_connected = False
        self.stall = None
        """An event to wait for before reading on."""
        self._plays = plays and seat is not None
        self._crowd = match.crowd
        self._may_move = asyncio.Event()
        self._connection = None
        self._ends = []
        self._moving = asyncio.Lock()

    def __str__(self):
        cursor = self.view and self.view.update.cursor
        state = "connected" if self.is_connected else "not connected"
        moving = ", moving" * self._moving.locked()
        return f"{self.stream.name} at {cursor} ({state}{moving}; ends: {self._ends[-5:]})"

    async def run(self):
        """Until the table has ended, or is not to be found."""
        with contextlib.closing(self.transport):
            async with asyncio.TaskGroup() as tasks:
                playing = self._plays and tasks.create_task(self._play())
                await self._follow()
                if playing:
                    async with self._moving:
                        playing.cancel()

    def hang_up(self):
        if self._connection:
            self._connection.cancel()

    async def _follow(self):
        failures = 0
        while True:
            seen = len(self.stream.updates)
            try:
                async with asyncio.TaskGroup() as tasks:
                    self._connection = tasks.create_task(self._read())
            finally:
                self.is_connected = False
            reason = "HUNG_UP" if self._connection.cancelled() else self._connection.result()
            if not reason:
                return
            self._crowd.stream_ends[reason] += 1
            self._ends.append(reason)
            self._note(f"its stream ended with {reason}")
            if reason != "HUNG_UP" and not self._is_passing(reason):
                self._crowd.surprise(self.match.table_id, f"a stream ended with {reason}")
                return
            failures = 0 if len(self.stream.updates) > seen else failures + 1
            await back_off(failures)
            await self._crowd.may_connect.wait()

    async def _read(self):
        """Returns why the connection ended, unless the table did."""
        updates = self.transport.updates(self.view.update.cursor if self.view else "")
        try:
            async with contextlib.aclosing(updates):
                async for view in updates:
                    self.view, self.is_connected = view, True
                    self.stream.updates.append(view.update)
                    self.match.saw(view)
                    if view.legal_moves:
                        self._may_move.set()
                    if self.stall:
                        await self.stall.wait()
        except Failure as failure:
            # HAProxy can turn the normal end of a gRPC session into a cancellation.
            if failure.reason != "BROKEN":
                return failure.reason
        return None if self.is_connected and self.view.has_ended else "BROKEN"

    async def _play(self):
        considered, moved = None, False
        while True:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(SECOND_THOUGHTS if moved else None):
                    await self._may_move.wait()
            await self._crowd.pace.wait()
            view, woken = self.view, self._may_move.is_set()
            self._may_move.clear()
            if woken and view.update.cursor == considered:
                continue
            considered, moved = view.update.cursor, False
            if request := _choose(view):
                async with self._moving:
                    await self._make(request)
                if self._crowd.pause:
                    await asyncio.sleep(self._crowd.pause)
                moved = True

    async def _make(self, request):
        turn_number = request.turn_number if request.HasField("turn_number") else None
        answer = Answer(0, self.stream.seat, move_key(request.move), turn_number)
        transport, failures = self.transport, 0
        while True:
            impatient = random.random() < self._crowd.share_cancelled
            try:
                async with asyncio.timeout(random.uniform(0, 0.02) if impatient else CALL_LIMIT):
                    update = await transport.move(request)
            except TimeoutError:
                self._note("its move had no answer")
                self._crowd.cancelled[self.transport.name] += impatient
                if impatient and isinstance(transport, Session):
                    self.hang_up()
            except Failure as failure:
                self._crowd.refusals[failure.reason] += 1
                self._note(f"its move got {failure.reason}")
                if not self._is_passing(failure.reason):
                    answer = answer._replace(refusal=failure.reason)
                    break
            else:
                answer = answer._replace(cursor=update.cursor, reset=update.reset)
                self._crowd.moves[self.transport.name] += 1
                self._crowd.repeated_moves += failures > 0
                break
            failures += 1
            await back_off(failures)
            # A session that has ended with its table is not opened again.
            if self._connection.done() and isinstance(transport, Session):
                transport = self.match.stand_in(transport)
        self.match.journal.answers.append(answer._replace(time=time.time()))

    def _note(self, what):
        who = f"seat {self.stream.seat}, on {self.stream.name}"
        self.match.troubles.append((time.time(), f"{who}: {what}"))

    def _is_passing(self, reason):
        return reason in PASSING or (reason == "INTERNAL" and self.match.is_damaged)


def _choose(view):
    if not view.legal_moves:
        return None
    move = random.choice(view.legal_moves)
    request = SessionMove(move=move, request_id=random.randbytes(12).hex())
    if move.kind in OUT_OF_TURN:
        request.deal_number = view.deal_number
        in_turn = any(other.kind not in OUT_OF_TURN for other in view.legal_moves)
        return request if in_turn or random.random() < 0.5 else None
    # Without a turn number, only its receipt keeps a repeated pass from being made twice.
    if random.random() < 0.75:
        request.turn_number = view.turn_number
    return request
