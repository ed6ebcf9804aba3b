"""The use cases: commits, watches, timers, credentials and webhooks."""
