"""The expert's search, for any game. Only the expert imports this package, and with it NumPy."""
