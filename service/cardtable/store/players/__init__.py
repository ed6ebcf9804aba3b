"""What is kept about players and not tables: bans, leases, fences and counts."""
