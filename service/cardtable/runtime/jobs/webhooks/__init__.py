"""Telling portals of ended tables, as Standard Webhooks specifies."""
