"""`cardtable replay`: print one deal as a person reads it."""

import re
from pathlib import Path

import click

from cardtable.cli.remote import Remote, server_options, with_server
from cardtable.cli.verify import sound_record
from cardtable.records.deal_report import deal_report
from cardtable.wire.gen.event_pb2 import TableEvent
from cardtable.wire.gen.service_pb2 import (
    GetTableRequest,
    GetTableResponse,
    ListEventsRequest,
    ListEventsResponse,
)
from cardtable.wire.gen.table_pb2 import Table
from cardtable.wire.outbound.deals import LoggedDeal
from cardtable.wire.requests import MOST_EVENTS_A_PAGE


@click.command()
@click.argument("table")
@click.argument("deal", type=click.IntRange(1, 2**31 - 1), metavar="DEAL")
@server_options
def replay(table: str, deal: int, server: str, api_key: str | None) -> None:
    """Print one deal: the four hands, the contract, each trick or pile, and the score.

    TABLE is a table's id, or a file from `cardtable export` (- for stdin), which is verified first
    and needs no server. DEAL counts from 1. A player's token can stand in for the API key.
    """
    table_id = table.strip()
    if re.fullmatch(r"\w+", table_id, re.ASCII) and not Path(table).is_file():
        view, log = with_server(server, api_key, lambda remote: _fetch(remote, table_id, deal))
    else:
        record, _ = sound_record(table)
        view, log = record.table, record.events
    logged = LoggedDeal.among(log, deal)
    if not logged.events:
        dealt = f"the latest is deal {view.deal_number}" if view.deal_number else "none has"
        raise click.ClickException(f"Deal {deal} has not been dealt at this table: {dealt}")
    click.echo(deal_report(view, logged, log))


async def _fetch(remote: Remote, table_id: str, deal: int) -> tuple[Table, list[TableEvent]]:
    """The events up to the deal's last, since the earlier ones say who had each seat."""
    request = ListEventsRequest(table_id=table_id, deal_number=deal, page_size=1)
    last_version = (await _page(remote, request)).last_version
    events: list[TableEvent] = []
    while missing := last_version - len(events):
        size = min(missing, MOST_EVENTS_A_PAGE)
        request = ListEventsRequest(table_id=table_id, after_version=len(events), page_size=size)
        if not (page := (await _page(remote, request)).events):
            break
        events += page
    # Afterwards, so that its score sheet is no older than the events.
    reply = await remote.call("GetTable", GetTableRequest(table_id=table_id))
    assert isinstance(reply, GetTableResponse)
    return reply.table, events


async def _page(remote: Remote, request: ListEventsRequest) -> ListEventsResponse:
    page = await remote.call("ListEvents", request)
    assert isinstance(page, ListEventsResponse)
    return page
