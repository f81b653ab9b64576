"""The built-in methods. Each module is an ordinary plugin: a form plus a solver from core."""
