"""Calls that concern one player at all their tables: bans, renaming and erasure."""
