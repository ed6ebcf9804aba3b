"""`cardtable verify`: check an exported table, offline."""

import click

from cardtable.cli.text_files import read_text
from cardtable.records import replay
from cardtable.records.faults import Fault
from cardtable.records.record import DamagedRecord, Record, read_record
from cardtable.records.report import report


@click.command()
@click.argument("file")
def verify(file: str) -> None:
    """Replay a file from `cardtable export`, and print its score sheet.

    This checks the commitments, the shuffles, every move and the scores, with no server. It exits
    with 1 and names the first thing that is wrong, if anything is. FILE may be - for stdin.
    """
    click.echo(report(*sound_record(file)))


def sound_record(file: str) -> tuple[Record, list[replay.CheckedDeal]]:
    try:
        record = read_record(read_text(file))
        return record, replay.verify(record)
    except DamagedRecord as damage:
        raise click.ClickException(f"Cannot read {file} as a record: {damage}") from None
    except Fault as fault:
        raise click.ClickException(f"{file} is wrong at {fault}") from None
