"""The SQL database that ended tables move to. Only a replica that has one imports this."""
