"""What ended tables cost: their size, packing and archiving them, and reading them back."""
