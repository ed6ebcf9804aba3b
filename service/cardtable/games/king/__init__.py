"""King (Rıfkı)."""
