"""The figures of the current fit, and what is said about it."""
