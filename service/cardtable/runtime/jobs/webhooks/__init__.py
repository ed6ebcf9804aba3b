"""Telling portals what happens at their tables, as Standard Webhooks specifies."""
