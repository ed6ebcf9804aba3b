"""Reading and changing a table: the commit loop, the repository and receipts."""
