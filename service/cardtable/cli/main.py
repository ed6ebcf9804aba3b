"""The `cardtable` command."""

import os
import sys
from importlib import import_module

import click

COMMANDS = ("dev", "serve", "migrate", "reseed", "seed", "export", "verify", "replay", "arena")


class LazyCommands(click.Group):
    """Imports only the command that is run, since the servers take a while to load."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"cardtable.cli.{cmd_name}"), cmd_name)
        return command


@click.group(cls=LazyCommands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="cardtable")
def cardtable() -> None:
    """A stateless referee for King (Rıfkı) and Sasakki."""


def main() -> None:
    # The bots' matrices are too small for threads, of which NumPy would start one for each core.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    try:
        sys.exit(cardtable.main(prog_name="cardtable", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message(), err=True)
        sys.exit(error.exit_code)
    except click.ClickException as error:
        click.echo(f"cardtable: {error.format_message()}", err=True)
        sys.exit(error.exit_code)
    except click.Abort:
        sys.exit(130)
