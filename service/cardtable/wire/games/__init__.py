"""Each game on the wire and in storage."""
