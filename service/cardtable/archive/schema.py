"""The archive's tables, as the latest migration leaves them. docs/history.md describes them."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    DateTime,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

METADATA = MetaData()
TIME = DateTime(timezone=True)
OPTIONAL_JSON = JSON(none_as_null=True)

# What the service reads. A deleted table keeps its row until it expires, with only the first two
# columns, so that a copy which is still on its way from Redis cannot bring it back.
packed_tables = Table(
    "packed_tables",
    METADATA,
    Column("table_id", Text, primary_key=True),
    Column("expire_time", TIME, index=True),
    Column("revision", LargeBinary),
    Column("state", LargeBinary),
    Column("entries", LargeBinary),
    Column("claims", LargeBinary),
    Column("log", LargeBinary),
    Column("receipts", LargeBinary),
)

# The very entries of Redis's index, so that every filter and page token means the same in both.
list_entries = Table(
    "list_entries",
    METADATA,
    Column("entry", LargeBinary, primary_key=True),
    sqlite_with_rowid=False,
)

claims = Table(
    "claims",
    METADATA,
    Column("claim", LargeBinary, primary_key=True),
    Column("table_id", Text, nullable=False),
    sqlite_with_rowid=False,
)

# The rest are for portals to query, and the service only writes them. They hold no card.
matches = Table(
    "matches",
    METADATA,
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
    Index("ix_matches_tenant_end_time", "tenant", "end_time"),
)


def _of_a_match() -> Column[str]:
    return Column("table_id", ForeignKey(matches.c.table_id, ondelete="CASCADE"), primary_key=True)


seats = Table(
    "seats",
    METADATA,
    _of_a_match(),
    Column("seat", Integer, primary_key=True, autoincrement=False),
    Column("player_id", Text, index=True),
    Column("display_name", Text, nullable=False),
    Column("bot", Text),
    Column("score", Integer, nullable=False),
    Column("won", Boolean, nullable=False),
    Column("has_left", Boolean, nullable=False),
    Column("bot_move_count", Integer, nullable=False),
    sqlite_with_rowid=False,
)

deals = Table(
    "deals",
    METADATA,
    _of_a_match(),
    Column("ordinal", Integer, primary_key=True, autoincrement=False),
    Column("deal_number", Integer, nullable=False),
    Column("start_time", TIME, nullable=False),
    Column("end_time", TIME, nullable=False),
    Column("stacked", Boolean, nullable=False),
    Column("score_0", Integer, nullable=False),
    Column("score_1", Integer, nullable=False),
    Column("score_2", Integer, nullable=False),
    Column("score_3", Integer, nullable=False),
    Column("declarer", Integer),
    Column("contract", Text),
    Column("trump_suit", Text),
    Column("finish_order", OPTIONAL_JSON),
    Column("red_seats", OPTIONAL_JSON),
    Column("multiplier", Integer),
    Column("made_king", Integer),
    Column("void_cause", Text),
    Column("claimed_by", Integer),
    sqlite_with_rowid=False,
)

labels = Table(
    "labels",
    METADATA,
    _of_a_match(),
    Column("key", Text, primary_key=True),
    Column("value", Text, nullable=False),
    Index("ix_labels_key_value", "key", "value"),
    sqlite_with_rowid=False,
)
