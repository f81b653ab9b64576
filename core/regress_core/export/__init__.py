"""What leaves Regress: equations, CSV files, the HTML report and the Python script."""
