"""What every use case needs: the clock, tasks, metrics and error reporting."""
