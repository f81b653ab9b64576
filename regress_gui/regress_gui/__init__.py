"""The Regress window."""
