"""Alembic runs this file, inside the transaction of `bring_up_to_date`."""

from alembic import context

from cardtable.archive.migrations import VERSION_TABLE

context.configure(
    connection=context.config.attributes["connection"],
    version_table=VERSION_TABLE,
    transactional_ddl=True,
)
context.run_migrations()
