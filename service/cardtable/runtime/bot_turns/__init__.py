"""Choosing a bot's move, in the replica or in the pool of search processes."""
