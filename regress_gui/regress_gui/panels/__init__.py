"""The parts of the main window. Each edits and shows the document."""
