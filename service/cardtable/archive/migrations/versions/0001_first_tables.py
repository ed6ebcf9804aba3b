"""The packed tables with their lists and claims, and the plain tables for portals."""

from typing import Any

from alembic import op
from sqlalchemy import JSON, Boolean, Column, DateTime, ForeignKey, Integer, LargeBinary, Text

revision = "0001"
down_revision = None

TIME = DateTime(timezone=True)


def upgrade() -> None:
    _packed()
    _plain()


def _packed() -> None:
    parts = ("revision", "state", "entries", "claims", "log", "receipts")
    op.create_table(
        "packed_tables",
        Column("table_id", Text, primary_key=True),
        Column("expire_time", TIME, index=True),
        *(Column(name, LargeBinary) for name in parts),
    )
    op.create_table(
        "list_entries", Column("entry", LargeBinary, primary_key=True), sqlite_with_rowid=False
    )
    op.create_table(
        "claims",
        Column("claim", LargeBinary, primary_key=True),
        Column("table_id", Text, nullable=False),
        sqlite_with_rowid=False,
    )


def _plain() -> None:
    op.create_table(
        "matches",
        Column("table_id", Text, primary_key=True),
        Column("tenant", Text, nullable=False),
        Column("game", Text, nullable=False),
        Column("rules", JSON, nullable=False),
        Column("visibility", Text, nullable=False),
        Column("managed", Boolean, nullable=False),
        Column("pool", Text),
        Column("deal_count", Integer, nullable=False),
        Column("deals_played", Integer, nullable=False),
        Column("end_reason", Text, nullable=False),
        Column("note", Text),
        Column("create_time", TIME, nullable=False),
        Column("end_time", TIME, nullable=False),
    )
    op.create_index("ix_matches_tenant_end_time", "matches", ["tenant", "end_time"])
    _part_of_a_match(
        "seats",
        Column("seat", Integer, primary_key=True, autoincrement=False),
        Column("player_id", Text, index=True),
        Column("display_name", Text, nullable=False),
        Column("bot", Text),
        Column("score", Integer, nullable=False),
        Column("won", Boolean, nullable=False),
        Column("has_left", Boolean, nullable=False),
        Column("bot_move_count", Integer, nullable=False),
    )
    _part_of_a_match(
        "deals",
        Column("ordinal", Integer, primary_key=True, autoincrement=False),
        Column("deal_number", Integer, nullable=False),
        Column("start_time", TIME, nullable=False),
        Column("end_time", TIME, nullable=False),
        Column("stacked", Boolean, nullable=False),
        *(Column(f"score_{seat}", Integer, nullable=False) for seat in range(4)),
        Column("declarer", Integer),
        Column("contract", Text),
        Column("trump_suit", Text),
        Column("finish_order", JSON),
        Column("red_seats", JSON),
        Column("multiplier", Integer),
        Column("made_king", Integer),
        Column("void_cause", Text),
        Column("claimed_by", Integer),
    )
    _part_of_a_match(
        "labels", Column("key", Text, primary_key=True), Column("value", Text, nullable=False)
    )
    op.create_index("ix_labels_key_value", "labels", ["key", "value"])


def _part_of_a_match(name: str, *columns: Column[Any]) -> None:
    match = ForeignKey("matches.table_id", ondelete="CASCADE")
    op.create_table(
        name, Column("table_id", Text, match, primary_key=True), *columns, sqlite_with_rowid=False
    )
