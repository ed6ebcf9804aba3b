"""A session's messages, handled in the order in which they came."""

from collections import deque
from collections.abc import Callable
from enum import Enum, auto

from cardtable.wire.gen.session_pb2 import SessionRequest


class Stage(Enum):
    SIGNING_IN = auto()
    """A start or a renewal is being checked."""
    DECIDING = auto()
    """A move may be committed at any moment."""
    HELD = auto()
    """A move waits for a window to close."""


class Message:
    __slots__ = ("begin", "request", "stage")

    def __init__(self, request: SessionRequest, begin: Callable[["Message"], None]) -> None:
        self.request = request
        self.begin = begin
        """Kept here, so that an empty inbox does not keep a closed session in memory."""
        self.stage = Stage.DECIDING if request.HasField("move") else Stage.SIGNING_IN


class Inbox:
    """Each message waits for the one before it, until that one is finished or held."""

    __slots__ = ("_begun", "_blocking", "_waiting")

    def __init__(self) -> None:
        self._waiting: deque[Message] = deque()
        self._begun: list[Message] = []
        self._blocking: Message | None = None

    def __len__(self) -> int:
        return len(self._waiting) + len(self._begun)

    @property
    def is_deciding(self) -> bool:
        begun = self._begun
        return bool(begun) and any(message.stage is Stage.DECIDING for message in begun)

    def add(self, request: SessionRequest, begin: Callable[[Message], None]) -> None:
        self._waiting.append(Message(request, begin))
        if self._blocking is None:
            self._begin_next()

    def set_held(self, message: Message, held: bool) -> None:
        message.stage = Stage.HELD if held else Stage.DECIDING
        if message is self._blocking:
            self._begin_next()

    def finish(self, message: Message) -> None:
        self._begun.remove(message)
        if message is self._blocking:
            self._begin_next()

    def _begin_next(self) -> None:
        self._blocking = message = self._waiting.popleft() if self._waiting else None
        if message:
            self._begun.append(message)
            message.begin(message)
