"""A stateless referee for King and Sasakki."""
