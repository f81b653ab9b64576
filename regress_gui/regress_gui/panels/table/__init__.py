"""Rows of data: any table to read, and the document's to edit."""
