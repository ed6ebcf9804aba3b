"""Trains the strong bot, by self-play. docs/training.md explains how."""
