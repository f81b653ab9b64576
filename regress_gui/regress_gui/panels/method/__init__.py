"""Choosing a method, and setting it up."""
