"""Each game on the wire and in storage, and the registry of games."""
