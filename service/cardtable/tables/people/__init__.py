"""The people at a table: sitting down, leaving, being connected and playing again."""
