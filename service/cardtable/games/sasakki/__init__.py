"""Sasakki (44A)."""
