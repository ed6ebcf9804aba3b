"""Bots. Pure: one seat's knowledge and a source of randomness in, a move out."""
