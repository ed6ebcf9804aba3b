"""What is made from bench.json: the targets, the tables of docs/performance.md and its chart."""
