"""Reaching Redis: its URL, its nodes, and the connections for calls and for notices."""
