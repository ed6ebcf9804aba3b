"""Calls that end with a player at one more table: creating, joining and playing again."""
