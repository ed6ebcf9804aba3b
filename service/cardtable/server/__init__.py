"""A running replica: its settings, its workers, and the wiring of their parts."""
