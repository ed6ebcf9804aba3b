"""Who is connected, at the tables that track it."""
