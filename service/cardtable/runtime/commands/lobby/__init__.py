"""Calls that end with a player at one more table: CreateTable, JoinTable and QuickJoin."""
