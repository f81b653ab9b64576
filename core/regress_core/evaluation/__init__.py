"""How good a fit is: validation, tuning, comparison and diagnostics, for any method."""
