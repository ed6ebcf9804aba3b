"""Seats, the match, clocks and windows. Pure: the time and randomness are passed in."""
