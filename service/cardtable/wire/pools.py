"""What a QuickJoin asks for. Only those who ask for the same are seated together."""

from hashlib import blake2b

from msgspec.structs import replace

from cardtable.tables.callers import Caller
from cardtable.tables.opening import quick_join_settings
from cardtable.tables.settings import Settings, Visibility
from cardtable.wire import requests, stored
from cardtable.wire.gen import service_pb2 as pb
from cardtable.wire.values.text import read_ascii

# These fields of the request mean what they mean in CreateTable.
_SHARED = set(pb.QuickJoinRequest.DESCRIPTOR.fields_by_name).intersection(
    pb.CreateTableRequest.DESCRIPTOR.fields_by_name
)


def read_pool(request: pb.QuickJoinRequest, caller: Caller) -> Settings:
    """The settings of a table in that pool."""
    given = {field.name: value for field, value in request.ListFields() if field.name in _SHARED}
    asked = requests.read_settings(pb.CreateTableRequest(**given))
    plain = quick_join_settings(asked.game, read_ascii(request.pool, "pool"))
    clocks = {
        field.name: getattr(asked.timing, field.name) for field, _ in request.timing.ListFields()
    }
    timing = replace(plain.timing, **clocks)
    settings = replace(asked, timing=timing, visibility=plain.visibility, pool=plain.pool)
    if settings == plain:
        return plain
    if replace(settings, deal_count=plain.deal_count) != plain:
        caller.require_portal("quick-join with more than a game, its rules, a pool and a dealCount")
        # Or a token could find the table in a list, and take a seat that is meant for a stake.
        settings = replace(settings, visibility=Visibility.PRIVATE)
    terms = blake2b(stored.dump_settings(settings), digest_size=16).digest()
    return replace(settings, pool_terms=terms)
