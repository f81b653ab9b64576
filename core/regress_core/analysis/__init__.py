"""The way from a table to a report: roles, coding, the fit and its figures."""
