"""House rules, to and from their messages, whose fields have the same names."""

from typing import Any, NamedTuple, TypeVar

from google.protobuf.message import Message

M = TypeVar("M", bound=Message)
R = TypeVar("R", bound=NamedTuple)


def read_rules(kind: type[R], message: Message) -> R:
    return kind._make(getattr(message, name) for name in kind._fields)


def rules_message(kind: type[M], rules: Any) -> M:
    """A rule that is off is left out, so adding one changes no view, stored table or pool."""
    return kind(**{name: value for name, value in rules._asdict().items() if value})
