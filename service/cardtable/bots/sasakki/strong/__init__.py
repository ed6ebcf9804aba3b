"""The strong bot at Sasakki."""
