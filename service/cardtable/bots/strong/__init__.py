"""The strong bot's networks, for any game. `training/` makes their weights, by self-play."""
