"""What the service sends: views, events, replies, problems and webhooks."""
