"""Records: a table and its events in one file, and the checking of that file offline."""
