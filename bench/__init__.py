"""The benchmark: `make bench`. docs/performance.md has the method."""
