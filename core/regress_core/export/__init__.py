"""What leaves Regress: equations, tables, figures, CSV files, the report and the script."""
