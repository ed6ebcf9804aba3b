"""Who may call, and how much: credentials, tokens and limits."""
