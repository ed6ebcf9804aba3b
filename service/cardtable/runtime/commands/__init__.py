"""What callers ask for: moves, opening and joining tables, and lists."""
