"""Single values on the wire: cards, cursors, enums, moves, text and times."""
