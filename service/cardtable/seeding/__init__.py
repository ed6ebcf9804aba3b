"""Ready-made positions, read from small YAML files and played through the public API."""
