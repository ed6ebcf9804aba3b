"""The table in a browser: its files, guest sign-in, and tables made from seeds."""
