"""Following a table as it changes: watches and live sessions."""
