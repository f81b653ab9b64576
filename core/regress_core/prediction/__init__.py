"""Using a fit on new rows: predictions with intervals, and calibration."""
