"""Reading and checking a replica's settings."""
