"""What happens with nobody calling: timers, due actions and webhooks."""
