"""`cardtable export`: write a table and its events to one file."""

import re
from typing import Any

import click

from cardtable.cli.remote import Remote, server_options, with_server
from cardtable.cli.text_files import write_text
from cardtable.errors import quoted
from cardtable.records.record import write_record
from cardtable.wire.gen import service_pb2
from cardtable.wire.requests import MOST_EVENTS_A_PAGE


@click.command()
@click.argument("table")
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, allow_dash=True),
    help="The file to write, or - for standard output.  [default: TABLE.json]",
)
@server_options
def export(table: str, output: str | None, server: str, api_key: str | None) -> None:
    """Write a table and its events to a JSON file, for `cardtable verify`.

    TABLE is the table's id. A player's token can stand in for the API key.
    """
    table = table.strip()
    if not re.fullmatch(r"[\w~-][\w.~-]*", table, re.ASCII):
        raise click.BadParameter(f"{quoted(table)} is not a table's id", param_hint="TABLE")
    view, events = with_server(server, api_key, lambda remote: _fetch(remote, table))
    output = output or f"{table}.json"
    if output == "-":
        click.echo(write_record(view, events), nl=False)
    else:
        write_text(output, write_record(view, events))
        click.echo(f"Wrote {len(events):,} events to {output}", err=True)


async def _fetch(remote: Remote, table_id: str) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    reply = await remote.call_for_json("GetTable", service_pb2.GetTableRequest(table_id=table_id))
    view = reply["table"]
    events: list[dict[str, Any]] = []
    # Play may go on meanwhile, so stop at the event that this view shows.
    while missing := view["version"] - len(events):
        request = service_pb2.ListEventsRequest(
            table_id=table_id, after_version=len(events), page_size=min(missing, MOST_EVENTS_A_PAGE)
        )
        page = (await remote.call_for_json("ListEvents", request))["events"]
        if not page:
            raise click.ClickException(
                "The table lost its latest events while being read: try again"
            )
        events += page
    return view, events
