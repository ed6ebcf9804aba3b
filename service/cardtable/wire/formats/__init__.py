"""What each stored format can hold. docs/upgrading.md tells how a format grows."""
