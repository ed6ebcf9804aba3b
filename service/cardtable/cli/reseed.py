"""`cardtable reseed`."""

from typing import Any

import click
from tqdm import tqdm

from cardtable.cli.store_commands import run_on_store
from cardtable.runtime.jobs.reseeding import reseed_shard
from cardtable.server.settings.config import read_config
from cardtable.server.settings.options import server_settings
from cardtable.server.wiring import StoreParts
from cardtable.store.keys import SHARDS


@click.command()
@server_settings(dev=False)
def reseed(**options: Any) -> None:
    """Replace the shuffle seed of every table's next deal, as a restore needs.

    First it removes from Redis the tables that the archive has, if there is one.

    It prints the id of each table that is in the middle of a deal, whose cards it cannot change.
    Give it a replica's settings. It is safe to repeat, to interrupt and to run while people play.
    """
    run_on_store(read_config(options), _reseed)


async def _reseed(store: StoreParts) -> None:
    if copies := store.history.restored_copies:
        removed = sum([await copies.remove(shard) for shard in SHARDS])
        click.echo(f"Removed {removed:,} tables that were archived or deleted already.", err=True)
    changed = unannounced = in_play = 0
    for shard in tqdm(SHARDS, unit="shard", disable=None, leave=False):
        done = await reseed_shard(shard, store.walk, store.gate)
        changed += done.tally.changed
        unannounced += 0 if done.is_announced else done.tally.changed
        in_play += len(done.in_play)
        for table_id in done.in_play:
            click.echo(table_id)
        for table_id in done.tally.unreadable:
            click.echo(f"Table {table_id} cannot be read, and was left as it is.", err=True)
    if unannounced:
        click.echo(
            "Until `cardtable migrate` has been run, tables get no event for this: a watcher who "
            "is connected sees the new commitment only with the table's next update.",
            err=True,
        )
    click.echo(
        f"Done. Tables: {changed:,} with a new shuffle seed, {in_play:,} in the middle of a deal.",
        err=True,
    )
