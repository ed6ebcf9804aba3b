"""`cardtable migrate`."""

import contextlib
from typing import Any

import click
from tqdm import tqdm

from cardtable.cli.store_commands import run_on_store
from cardtable.runtime.jobs.migration import Migration
from cardtable.server.settings.config import Config, read_config
from cardtable.server.settings.options import server_settings
from cardtable.store.keys import SHARDS
from cardtable.wire.formats.schemas import NEWEST_FORMAT
from cardtable.wire.stored import DamagedTable

OLD_REPLICA = "A replica of an earlier release is still using this Redis"


@click.command()
@click.option("--force", is_flag=True, help="Go on even if an old replica is still running.")
@server_settings(dev=False)
def migrate(force: bool, **options: Any) -> None:
    """Finish an upgrade, once every replica runs this release.

    It stores every table in the newest format, which turns on the features that need it. After
    that, an earlier release cannot serve the tables. Give it a replica's settings. It is safe to
    repeat, to interrupt and to run while people play.
    """
    run_on_store(read_config(options), lambda store: _migrate(store.migration, force))


def migrate_if_behind(config: Config) -> None:
    """For `cardtable dev`, which serves the tables as they are if an old replica does too."""

    async def run(migration: Migration) -> None:
        if not 0 < (await migration.state()).migrated < NEWEST_FORMAT:
            return
        if await migration.finds_old_replica():
            click.echo(f"{OLD_REPLICA}, so its tables are not migrated.", err=True)
        else:
            await _store_tables_again(migration)

    # The replica waits for a Redis that is down, and says itself what is wrong with one.
    with contextlib.suppress(click.ClickException):
        run_on_store(config, lambda store: run(store.migration))


async def _migrate(migration: Migration, force: bool) -> None:
    writable, migrated = await migration.state()
    if not writable:
        click.echo("Redis has no tables yet.")
    elif migrated < writable:
        click.echo(f"Redis is between stored formats {migrated} and {writable}.")
    else:
        click.echo(f"Redis has stored format {writable}.")
    if await migration.finds_old_replica():
        if not force:
            raise click.ClickException(
                f"{OLD_REPLICA}, and it could not serve migrated tables. Upgrade or stop it, and "
                "run this again. Nothing was changed"
            )
        click.echo(f"{OLD_REPLICA}. Run this again when it has gone.", err=True)
    await _store_tables_again(migration)


async def _store_tables_again(migration: Migration) -> None:
    await migration.begin()
    click.echo(f"Migrating to stored format {NEWEST_FORMAT}.")
    changed = unchanged = unreadable = 0
    for shard in tqdm(SHARDS, unit="shard", disable=None, leave=False):
        tally = await migration.finish_shard(shard)
        changed += tally.changed
        unchanged += tally.unchanged
        unreadable += len(tally.unreadable)
        for table_id, error in tally.unreadable.items():
            problem = "is damaged" if isinstance(error, DamagedTable) else "needs a later release"
            click.echo(f"Table {table_id} {problem}, and was left as it is.", err=True)
    click.echo(
        f"Done. Tables: {changed:,} migrated, {unchanged:,} already in format {NEWEST_FORMAT}, "
        f"{unreadable:,} unreadable."
    )
