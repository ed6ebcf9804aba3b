"""A session's messages, handled in the order in which they came."""

from collections import deque
from collections.abc import Callable

from cardtable.wire.gen.session_pb2 import SessionRequest


class Message:
    __slots__ = ("begin", "is_move", "request")

    def __init__(self, request: SessionRequest, begin: Callable[["Message"], None]) -> None:
        self.request = request
        self.begin = begin
        """Kept here, so that an empty inbox does not keep a closed session in memory."""
        self.is_move = request.HasField("move")
        """Or else a start or a renewal."""


class Inbox:
    """Each message waits for the one before it, until that one is finished or held."""

    __slots__ = ("_begun", "_blocking", "_waiting", "deciding")

    def __init__(self) -> None:
        self._waiting: deque[Message] = deque()
        self._begun = 0
        self._blocking: Message | None = None
        self.deciding: set[Message] = set()
        """The moves that may be committed at any moment."""

    def __len__(self) -> int:
        return len(self._waiting) + self._begun

    def add(self, request: SessionRequest, begin: Callable[[Message], None]) -> None:
        self._waiting.append(Message(request, begin))
        if self._blocking is None:
            self._begin_next()

    def set_held(self, message: Message, held: bool) -> None:
        """A held move waits for a window to close."""
        if held:
            self.deciding.discard(message)
        else:
            self.deciding.add(message)
        if message is self._blocking:
            self._begin_next()

    def finish(self, message: Message) -> None:
        self._begun -= 1
        self.deciding.discard(message)
        if message is self._blocking:
            self._begin_next()

    def _begin_next(self) -> None:
        self._blocking = message = self._waiting.popleft() if self._waiting else None
        if message:
            self._begun += 1
            if message.is_move:
                self.deciding.add(message)
            message.begin(message)
