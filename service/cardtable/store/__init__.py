"""Redis, in bytes: keys, scripts, indexes and notices."""
