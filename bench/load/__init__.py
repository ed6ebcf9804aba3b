"""The players who put a load on a server, and how it is measured."""
