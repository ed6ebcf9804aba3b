"""The strong bot at King."""
