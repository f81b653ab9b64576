"""Files that ship with Regress: the icon, examples, lessons and templates."""
