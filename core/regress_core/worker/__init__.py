"""The process that runs fits and all plugin code for the window."""
