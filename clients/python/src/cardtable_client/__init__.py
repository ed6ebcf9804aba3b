"""A client for cardtable. Every message and enum of the API is in `cardtable_client.gen`."""

from ._blocking import Player, Portal, Session
from ._errors import CardTableError
from ._live_table import SessionState
from ._player import AsyncPlayer
from ._portal import AsyncPortal
from ._session import AsyncSession
from ._update import Update
from ._webhooks import Webhook, verify_webhook
from .gen.cards_pb2 import Hand, Suit
from .gen.event_pb2 import Actor, TableEvent
from .gen.king_pb2 import Contract, KingRules, VoidCause
from .gen.move_pb2 import Move, MoveKind
from .gen.replay_pb2 import ReplayStep
from .gen.sasakki_pb2 import Combination, SasakkiRules
from .gen.service_pb2 import Board, GetReplayResponse, SeatAssignment
from .gen.table_pb2 import Bot, EndReason, Game, Table, TableStatus, Timing, Visibility, WindowKind

__all__ = [
    "Actor",
    "AsyncPlayer",
    "AsyncPortal",
    "AsyncSession",
    "Board",
    "Bot",
    "CardTableError",
    "Combination",
    "Contract",
    "EndReason",
    "Game",
    "GetReplayResponse",
    "Hand",
    "KingRules",
    "Move",
    "MoveKind",
    "Player",
    "Portal",
    "ReplayStep",
    "SasakkiRules",
    "SeatAssignment",
    "Session",
    "SessionState",
    "Suit",
    "Table",
    "TableEvent",
    "TableStatus",
    "Timing",
    "Update",
    "Visibility",
    "VoidCause",
    "Webhook",
    "WindowKind",
    "verify_webhook",
]
