"""The numerical work behind the built-in methods, open to any plugin."""
