"""Ended tables: packing them, moving them to the archive, and finding them again."""
