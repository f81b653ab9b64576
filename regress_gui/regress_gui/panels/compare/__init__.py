"""The Compare tab: models ranked, or side by side."""
