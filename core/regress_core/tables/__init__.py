"""Tables, and reading them as people really save them."""
