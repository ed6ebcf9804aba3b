"""The `cardtable` command and its subcommands."""
