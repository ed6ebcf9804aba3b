"""What the portal does to a table that is under way, as a tournament's director would."""
