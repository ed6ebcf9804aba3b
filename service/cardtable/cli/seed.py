"""`cardtable seed`: put a table of a running server into a ready-made position."""

import json
import os

import click

from cardtable.cli.remote import Remote, server_options, with_server
from cardtable.cli.text_files import read_text
from cardtable.errors import quoted
from cardtable.games.seats import SEATS
from cardtable.seeding.calls import Seated
from cardtable.seeding.catalog import built_in
from cardtable.seeding.loading import PLAYERS, load
from cardtable.seeding.nodes import PositionError, hint
from cardtable.seeding.notation import in_notation
from cardtable.seeding.position import Position, read_position
from cardtable.wire.encoding.json_out import converter
from cardtable.wire.gen import service_pb2, table_pb2
from cardtable.wire.values.moves import read_move

MOST_MOVES_SHOWN = 12


@click.command()
@click.argument("name", metavar="[NAME|FILE]", required=False)
@click.option("--autopilot", is_flag=True, help="Let bots play every seat but the position's own.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, for a script.")
@server_options
def seed(
    name: str | None, autopilot: bool, as_json: bool, server: str, api_key: str | None
) -> None:
    """Make a table in a ready-made position, and print it with a token for each seat.

    Give the name of a built-in position, or a YAML file of your own (- for standard input). With
    neither, this lists the built-in positions.
    """
    if name is None:
        _list(as_json)
        return
    try:
        chosen = _find(name)
        others = [seat for seat in SEATS if autopilot and seat != chosen.you]
        views, tokens = with_server(server, api_key, lambda remote: _plant(remote, chosen, others))
    except PositionError as error:
        raise click.ClickException(str(error)) from None
    if as_json:
        table = converter(table_pb2.Table.DESCRIPTOR)(views[chosen.you])
        click.echo(json.dumps({"table": table, "tokens": tokens}, indent=2))
    else:
        _describe(chosen, views, tokens)


def _list(as_json: bool) -> None:
    positions = built_in().values()
    if as_json:
        listed = [{"name": each.name, "description": each.description} for each in positions]
        click.echo(json.dumps(listed, indent=2))
        return
    for each in positions:
        click.echo(f"{each.name}\n    {each.description}")


def _find(name: str) -> Position:
    if name in built_in():
        return built_in()[name]
    if name == "-" or os.path.lexists(name) or "." in name or os.sep in name:
        return read_position(read_text(name), "<stdin>" if name == "-" else name)
    near = [known for known in built_in() if name.lower() in known]
    advice = f"; did you mean {' or '.join(near)}?" if 0 < len(near) < 4 else ""
    advice = advice or hint(name.lower(), built_in(), otherwise=".")
    raise click.ClickException(
        f"No position or file is called {quoted(name, 80)}{advice} `cardtable seed` lists them."
    )


async def _plant(
    remote: Remote, chosen: Position, autopilot: list[int]
) -> tuple[list[table_pb2.Table], list[str]]:
    table = await load(chosen, remote.call, autopilot=autopilot)
    seated = Seated(remote.call, table.id, [player.id for player in PLAYERS])
    tokens = []
    for player in PLAYERS:
        request = service_pb2.IssueTokenRequest(player_id=player.id, display_name=player.name)
        tokens.append((await seated.call("IssueToken", request)).token)
    return [await seated.view(seat) for seat in SEATS], tokens


def _describe(chosen: Position, views: list[table_pb2.Table], tokens: list[str]) -> None:
    table = views[chosen.you]
    status = table_pb2.TableStatus.Name(table.status).removeprefix("TABLE_STATUS_").lower()
    turn = f", seat {table.to_act} to act" if table.HasField("to_act") else ""
    click.echo(f"{chosen.description or chosen.name}\n")
    click.echo(f"Table {table.id}: {status}, deal {table.deal_number} of {table.deal_count}{turn}")
    for seat, (view, token) in enumerate(zip(views, tokens, strict=True)):
        moves = [in_notation(read_move(move)) for move in view.you.legal_moves]
        if len(moves) > MOST_MOVES_SHOWN:
            moves[MOST_MOVES_SHOWN - 1 :] = [f"and {len(moves) - MOST_MOVES_SHOWN + 1} more"]
        yours = ", the seat to look from" if seat == chosen.you else ""
        click.echo(f"\nSeat {seat} ({PLAYERS[seat].id}){yours}")
        click.echo(f"  hand   {' '.join(view.you.hand) or 'empty'}")
        click.echo(f"  moves  {', '.join(moves) or 'none'}")
        click.echo(f"  token  {token}")
