"""Webhooks that are still to be delivered."""
